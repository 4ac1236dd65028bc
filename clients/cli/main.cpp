// The byname command: its flags, its help and its exit codes.

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <byname/reflection/names.hpp>

#include "commands.hpp"
#include "terminal.hpp"
#include "words.hpp"

namespace byname::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;
constexpr int exit_first_status = 64;

constexpr const char* main_help = R"(Examples:
  byname list localhost:50051
  byname describe localhost:50051 shop.Inventory.restock
  byname call localhost:50051 shop.Inventory.restock A1 count=3
  byname bench localhost:50051 shop.Inventory.find A1
  byname schema localhost:50051 --out api
  byname mcp localhost:50051

Output is readable in a terminal, and JSON in a pipe.

Exit codes:
  0       success
  1       schema --check found a breaking change, or a file could not be written
  2       a mistake in the command line
  64 + N  the call failed with gRPC code N, such as 69 NOT_FOUND or 78 UNAVAILABLE)";

constexpr const char* call_help = R"(Values follow the method, by position or as name=value.
Each is read by its parameter's type: a list is a,b,c or JSON, and a struct or a map
is JSON. After --, every word is a value.

Examples:
  byname call localhost:50051 shop.Inventory.restock A1 count=3
  byname call localhost:50051 shop.Inventory.restock --data order.json
  echo '{"sku":"A1"}' | byname call localhost:50051 shop.Inventory.find --data -

A method that reads a stream takes each value as an item, or else JSON values from
--data or standard input.)";

constexpr const char* bench_help =
    R"(Takes values as `call` does. The method really runs, many times.

Example:
  byname bench localhost:50051 shop.Inventory.find A1 -c 256 --duration 5s)";

constexpr const char* schema_help = R"(Examples:
  byname schema localhost:50051 --out api
  byname schema localhost:50051 --out api --openrpc
  byname schema localhost:50051 --typescript > api.ts
  byname schema localhost:50051 --python > api.py
  byname schema localhost:50051 --check api)";

constexpr const char* mcp_help =
    R"(For an AI agent that starts its MCP servers as commands. It reads one JSON-RPC message
from each line of standard input, and writes each response as a line.

Example, in an agent's settings:
  {"command": "byname", "args": ["mcp", "localhost:50051"]})";

struct CommandFlags {
  std::string address;
  std::string name;
  ClientOptions client;
  std::string timeout;
  std::string wait = "0s";
  std::string keepalive = "30s";
  std::vector<std::string> headers;
  bool json = false;
  bool readable = false;
  bool names = false;
  bool built_in = false;
  bool int64_as_strings = false;
  Input input;
  std::string duration = "2s";
  Load load{.in_flight = 64};
  std::string out;
  std::string check;
  std::string go_module = "example.com/api";
  SchemaForm form = SchemaForm::proto;
};

CLI::App& add_command(CLI::App& app, CommandFlags& flags, const char* name, const char* summary) {
  CLI::App& command = *app.add_subcommand(name, summary);
  command
      .add_option("address", flags.address, "host:port, https://host:port, unix:PATH or shm:PATH")
      ->required();
  command.option_defaults()->group("Connection");
  command.add_option("--token", flags.client.token, "A bearer token")->envname("BYNAME_TOKEN");
  command.add_flag("--tls", flags.client.tls, "Use TLS; the flags below imply it");
  command.add_option("--ca", flags.client.tls_ca, "PEM file of the authorities to trust")
      ->envname("BYNAME_CA");
  command.add_option("--cert", flags.client.tls_cert, "PEM file of the client's certificate")
      ->envname("BYNAME_CERT");
  command.add_option("--key", flags.client.tls_key, "PEM file of its key")->envname("BYNAME_KEY");
  command.add_option("--server-name", flags.client.tls_server_name,
                     "The name in the server's certificate");
  command.add_option("-H,--header", flags.headers, "Metadata, as 'key: value'; may be repeated")
      ->allow_extra_args(false);
  command.add_option("--timeout", flags.timeout, "Limit for each call, such as 1.5s");
  command.add_option("--wait", flags.wait,
                     "How long to wait for a server that is away or overloaded");
  command
      .add_option(
          "--keepalive", flags.keepalive,
          "Ping a server that is quiet for this long, and give up after as long again; 0 for never")
      ->capture_default_str();
  command.option_defaults()->group("Options");
  return command;
}

void add_styles(CLI::App& command, CommandFlags& flags) {
  CLI::Option* json = command.add_flag("--json", flags.json, "Print JSON, as in a pipe");
  command.add_flag("--readable", flags.readable, "Print as in a terminal")->excludes(json);
}

void add_method(CLI::App& command, CommandFlags& flags) {
  command.add_option("method", flags.name, "The full name, then its values")->required();
  command.add_option("-d,--data", flags.input.file, "File of JSON arguments; - is standard input")
      ->check([](const std::string& path) { return path.empty() ? "the name is empty" : ""; });
  // Not a positional list: CLI11 would split a value such as [1,2].
  command.allow_extras();
  add_styles(command, flags);
}

void add_commands(CLI::App& app, CommandFlags& flags) {
  CLI::App& list = add_command(app, flags, "list", "List services and methods");
  list.add_option("prefix", flags.name, "Only names that start with this");
  list.add_flag("--all", flags.built_in, "Include built-in services, such as health");
  list.add_flag("--names", flags.names, "Print only names, one a line");
  list.footer("Example:\n  byname list localhost:50051 shop.");
  add_styles(list, flags);

  CLI::App& describe = add_command(app, flags, "describe", "Show signatures, docs and types");
  describe.add_option("name", flags.name, "A method or a service")->required();
  describe.add_flag("--names", flags.names, "Print only the names of its parameters or methods");
  describe.footer("Example:\n  byname describe localhost:50051 shop.Inventory.find");
  add_styles(describe, flags);

  add_method(*add_command(app, flags, "call", "Call a method").footer(call_help), flags);

  CLI::App& bench = add_command(app, flags, "bench", "Measure a method, by name and by handle");
  add_method(*bench.footer(bench_help), flags);
  bench.add_option("--duration", flags.duration, "Of each way of calling")->capture_default_str();
  bench.add_option("-n,--calls", flags.load.calls, "End each way sooner, after this many calls")
      ->check(CLI::PositiveNumber.description(""));
  bench.add_option("-c,--in-flight", flags.load.in_flight, "Calls in flight together")
      ->check(CLI::Range(1, 4096))
      ->capture_default_str();

  CLI::App& schema = add_command(app, flags, "schema", "Save the schema, or check it for changes");
  CLI::Option* out = schema.add_option("--out", flags.out, "Folder to write .proto files to");
  std::vector<CLI::Option*> forms;
  const auto add_form = [&](const char* name, SchemaForm form, const char* summary) {
    CLI::Option* flag =
        schema.add_flag_callback(name, [&flags, form] { flags.form = form; }, summary);
    for (CLI::Option* other : forms) flag->excludes(other);
    return forms.emplace_back(flag);
  };
  add_form("--openrpc", SchemaForm::openrpc, "Write openrpc.json instead")->needs(out);
  add_form("--typescript", SchemaForm::typescript,
           "Print a TypeScript client; with --out, write it as api.ts");
  add_form("--python", SchemaForm::python,
           "Print types for the Python client; with --out, write them as api.py");
  schema.add_option("--go-module", flags.go_module, "Import path of the Go stubs")
      ->capture_default_str()
      ->needs(out);
  CLI::Option* check =
      schema.add_option("--check", flags.check, "Folder that --out wrote; name what would break")
          ->excludes(out);
  for (CLI::Option* form : forms) check->excludes(form);
  schema.footer(schema_help);

  CLI::App& mcp = add_command(app, flags, "mcp", "Offer the methods to an AI agent as tools");
  mcp.add_flag("--int64-strings", flags.int64_as_strings,
               "Make 64-bit integers strings, which JavaScript does not round");
  mcp.footer(mcp_help);
}

/// The values before `--`, which may be negative numbers but no flags, and then all after it.
std::vector<std::string> values(const CLI::App& command, std::span<char*> verbatim) {
  std::vector<std::string> words = command.remaining();
  for (const std::string& word : words) {
    if (word.size() > 1 && word[0] == '-' && word.find_first_of("0123456789.") != 1) {
      throw std::invalid_argument("there is no flag " + byname::quoted(word) +
                                  "; put -- before a value that starts with a dash");
    }
  }
  if (!verbatim.empty() && !command.get_allow_extras()) {
    throw std::invalid_argument(command.get_name() + " takes no values");
  }
  words.insert(words.end(), verbatim.begin(), verbatim.end());
  return words;
}

Client connect(CommandFlags& flags) {
  CallOptions options;
  if (!flags.timeout.empty()) options.timeout = read_duration(flags.timeout);
  flags.client.wait_for_server = read_duration(flags.wait);
  flags.client.keepalive = read_duration(flags.keepalive);
  for (const std::string& header : flags.headers) {
    const std::size_t split = header.find_first_of(":=");
    if (split == std::string::npos) {
      throw std::invalid_argument("expected a header as 'key: value', got " +
                                  byname::quoted(header));
    }
    options.metadata.emplace_back(CLI::detail::trim_copy(header.substr(0, split)),
                                  CLI::detail::trim_copy(header.substr(split + 1)));
  }
  try {
    return Client(flags.address, flags.client).with(std::move(options));
  } catch (const Error& mistake) {
    throw std::invalid_argument(mistake.what());
  }
}

Style style_of(const CommandFlags& flags) {
  if (flags.names) return Style::names;
  const bool readable = flags.readable || (!flags.json && isatty(STDOUT_FILENO) != 0);
  return readable ? Style::readable : Style::json;
}

int run(const std::string& command, const Client& client, CommandFlags& flags) {
  const Style style = style_of(flags);
  if (!flags.input.file.empty() && !flags.input.words.empty()) {
    throw std::invalid_argument("give values or --data, not both");
  }
  if (command == "list") {
    list(client, flags.name, flags.built_in, style);
  } else if (command == "describe") {
    describe(client, flags.name, style);
  } else if (command == "call") {
    call(client, flags.name, flags.input, style);
  } else if (command == "mcp") {
    bridge_mcp(client, flags.int64_as_strings);
  } else if (command == "bench") {
    flags.load.duration = read_duration(flags.duration);
    if (flags.load.duration.count() <= 0) {
      throw std::invalid_argument("--duration must be positive");
    }
    bench(client, flags.name, flags.input, flags.load, style);
  } else if (!flags.out.empty()) {
    save_schema(client, flags.out, flags.form, flags.go_module);
  } else if (!flags.check.empty()) {
    return check_schema(client, flags.check) ? 0 : exit_failure;
  } else if (flags.form == SchemaForm::typescript) {
    print_typescript(client);
  } else if (flags.form == SchemaForm::python) {
    print_python(client);
  } else {
    throw std::invalid_argument("schema needs --out or --check");
  }
  return 0;
}

int complain(int exit_code, std::string_view message) {
  print_complaint(message);
  return exit_code;
}

int run_command_line(std::span<char*> words) {
  CommandFlags flags;
  CLI::App app("Calls the methods of a byname server by name.", "byname");
  app.set_version_flag("--version", "byname " BYNAME_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, flags);
  app.footer(main_help);

  const auto dashes = std::find(words.begin(), words.end(), std::string_view("--"));
  try {
    // CLI11 would take it for the end of the subcommand, and drop it.
    if (std::find(words.begin(), dashes, std::string_view("++")) != dashes) {
      throw std::invalid_argument("put -- before the value ++");
    }
    app.parse(static_cast<int>(dashes - words.begin()), words.data());
    if (app.get_subcommands().empty()) {
      fmt::print(stderr, "{}", app.help());
      return exit_usage;
    }
    const CLI::App& command = *app.get_subcommands()[0];
    flags.input.words = values(command, {dashes == words.end() ? dashes : dashes + 1, words.end()});
    // Never destroyed, so that exiting waits for none of its threads.
    static const Client* const client = new Client(connect(flags));
    // A path as gRPC tools spell it names the same method.
    if (flags.name.starts_with('/')) flags.name.erase(0, 1);
    std::ranges::replace(flags.name, '/', '.');
    return run(command.get_name(), *client, flags);
  } catch (const CLI::ParseError& mistake) {
    return app.exit(mistake) == 0 ? 0 : exit_usage;
  } catch (const std::invalid_argument& mistake) {
    return complain(exit_usage, mistake.what());
  } catch (const Error& failure) {
    return complain(exit_first_status + static_cast<int>(failure.code()),
                    fmt::format("{}: {}", code_name(failure.code()), failure.what()));
  } catch (const std::exception& failure) {
    return complain(exit_failure, failure.what());
  }
}

}  // namespace
}  // namespace byname::cli

int main(int argc, char** argv) {
  // A large value passes through several buffers. Reusing freed ones saves faulting new pages in.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  return byname::cli::run_command_line({argv, static_cast<std::size_t>(argc)});
}
