#pragma once

#include <byname/client.hpp>

// What each subcommand does. A failed call is thrown as `Error`, and a mistake in what the user
// typed as `std::invalid_argument`.

namespace byname::cli {

enum class Style : std::uint8_t { readable, json, names };

/// What `byname schema` describes a server in.
enum class SchemaForm : std::uint8_t { proto, openrpc, typescript, python };

/// What the user gave a method: words, or a file of JSON, where "-" is standard input.
struct Input {
  std::vector<std::string> words;
  std::string file;
};

struct Load {
  std::chrono::nanoseconds duration{};
  /// For each way of calling; 0 for no limit but the duration.
  std::uint64_t calls = 0;
  std::uint32_t in_flight = 0;
};

void list(const Client& client, const std::string& prefix, bool built_in, Style style);
/// `name` is a method or a service.
void describe(const Client& client, const std::string& name, Style style);
void call(const Client& client, const std::string& name, const Input& input, Style style);
void bench(const Client& client, const std::string& name, const Input& input, const Load& load,
           Style style);
/// Writes the files of that form, and the file that `check_schema` reads.
void save_schema(const Client& client, const std::string& folder, SchemaForm form,
                 const std::string& go_module);
void print_typescript(const Client& client);
void print_python(const Client& client);
/// Prints the breaking changes, and returns whether there were none.
bool check_schema(const Client& client, const std::string& folder);
/// Carries MCP between standard input and output and the server, until the input ends.
void bridge_mcp(const Client& client, bool int64_as_strings);

}  // namespace byname::cli
