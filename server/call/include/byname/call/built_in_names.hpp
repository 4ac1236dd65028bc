#pragma once

#include <string_view>

namespace byname::detail {

inline constexpr std::string_view health_service_name = "grpc.health.v1.Health";
inline constexpr std::string_view schema_service_name = "byname.v1.Schema";
inline constexpr std::string_view dispatcher_service_name = "byname.v1.Dispatcher";
inline constexpr std::string_view mcp_service_name = "byname.v1.Mcp";
inline constexpr std::string_view mcp_answer_name = "byname.v1.Mcp.answer";

/// It is answered even when every other request is refused, or has to wait.
inline constexpr std::string_view health_check_path = "/grpc.health.v1.Health/Check";

}  // namespace byname::detail
