#pragma once

#include <byname/memory/output.hpp>
#include <byname/reflection/status.hpp>
#include <byname/reflection/type.hpp>

// How an error's details travel, and how their types are found by name.

namespace byname::detail {

/// The trailer whose value is a `google.rpc.Status`.
inline constexpr std::string_view status_details_key = "grpc-status-details-bin";

/// The same status, with each detail's name, protobuf and JSON filled in. A detail that cannot
/// travel is left out, and the message says why.
Status with_encoded_details(const Status& status);

/// These three take a status whose details are encoded.
Status with_int64_strings_in_details(const Status& status);
std::string status_details_bytes(const Status& status);
/// Appends the array that JSON's protocols give as "details".
void write_json_details(const Status& status, Output& output);

/// The details in that trailer; none if it is malformed.
std::vector<ErrorDetail> read_status_details(std::string_view bytes);
ErrorDetail received_detail(std::string_view name, std::string_view protobuf,
                            std::string_view json = {});

/// Among the details that this program can send; no type if none has the name.
Type find_detail_type(std::string_view name);
/// As `Descriptors` gives them, for a symbol or a file of such a type.
std::vector<std::string> detail_files_for(std::string_view symbol_or_file);

}  // namespace byname::detail
