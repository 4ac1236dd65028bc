#include <byname/codec/base64.hpp>
#include <future>
#include <thread>

#include "commands.hpp"
#include "input_file.hpp"
#include "json_text.hpp"
#include "terminal.hpp"
#include "words.hpp"

namespace byname::cli {
namespace {

using JsonDuplex = Duplex<Json, Json>;

void print_reply(const v1::MethodInfo& method, const Json& reply, Style style) {
  if (style == Style::json) return print_line(reply.text);
  if (method.types[method.reply_type].kind == "void") return;
  print_line(reply.text.starts_with('"') ? from_json<std::string>(reply.text)
                                         : indented(reply.text));
}

void write_items(JsonDuplex& stream, std::vector<std::string> items, InputFile* file) {
  JsonSplitter splitter;
  for (bool more = true; more; items.clear()) {
    const std::string_view piece = file != nullptr ? file->read_some() : "";
    more = !piece.empty();
    splitter.feed(piece, items);
    if (more) file->check_size(splitter.rest().size());
    if (!more && !splitter.rest().empty()) items.push_back(splitter.rest());
    for (std::string& item : items) {
      if (!stream.write({std::move(item)})) return;
    }
  }
  stream.close();
}

/// Takes the first word, which is the reference of the object whose method reads the stream.
Client with_self(const Client& client, std::vector<std::string>& words) {
  if (words.empty()) {
    throw std::invalid_argument(
        "self: missing; give the reference, and then the items or standard input");
  }
  std::string_view word = words.front();
  if (word.starts_with("self=")) word.remove_prefix(word.find('=') + 1);
  Metadata self{{std::string(v1::self_key), std::string(read_reference(word))}};
  words.erase(words.begin());
  return client.with({.metadata = std::move(self)});
}

/// Items are the words, or else the JSON values of a file or of standard input, as they arrive.
void converse(Client client, const v1::MethodInfo& method, Input input, Style style) {
  if (method.takes_self) client = with_self(client, input.words);
  std::vector<std::string> items;
  for (const std::string& word : input.words) {
    items.push_back(word_to_json(method, method.request_type, word));
  }
  std::unique_ptr<InputFile> file;
  if (items.empty()) file = std::make_unique<InputFile>(input.file.empty() ? "-" : input.file);

  const auto stream = std::make_shared<JsonDuplex>(client.open<Json, Json>(method.name));
  std::promise<void> input_failure;
  std::future<void> input_failed = input_failure.get_future();
  // Never joined: the call may end while it waits for input.
  std::thread([stream, items = std::move(items), file = std::move(file),
               input_failure = std::move(input_failure)]() mutable {
    try {
      write_items(*stream, std::move(items), file.get());
      input_failure.set_value();
    } catch (...) {
      input_failure.set_exception(std::current_exception());
      stream->cancel();
    }
  }).detach();

  try {
    for (const Json& reply : *stream) print_reply(method, reply, style);
  } catch (const Error&) {
    if (input_failed.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      input_failed.get();
    }
    throw;
  }
}

void make_call(const Client& client, const std::string& name, const Input& input, Style style) {
  const v1::MethodInfo method = client.describe({name}).method;
  if (method.client_streaming) return converse(client, method, input, style);
  const Json arguments = read_arguments(method, input);
  if (!method.server_streaming) {
    return print_reply(method, client.call<Json>(name, arguments), style);
  }
  for (const Json& item : client.stream<Json>(name, arguments)) print_reply(method, item, style);
}

/// As JSON, which only the server can make of it; or else in base64.
std::string detail_text(const Client& client, const ErrorDetail& each) {
  if (!each.json.empty()) return each.json;
  const auto bytes = std::as_bytes(std::span(each.protobuf));
  auto reply = client.call_async<v1::ResolveDetailReply>(
      "byname.v1.Dispatcher.ResolveDetail", each.name, Bytes(bytes.begin(), bytes.end()));
  if (std::string json = reply.status().ok() ? reply.get().json : ""; !json.empty()) return json;
  StringOutput text;
  write_base64(each.protobuf, text);
  return text.take();
}

}  // namespace

void call(const Client& client, const std::string& name, const Input& input, Style style) {
  try {
    make_call(client, name, input, style);
  } catch (const Error& failure) {
    std::string text = failure.what();
    for (const ErrorDetail& each : failure.details()) {
      text += "\n  " + each.name + ": " + detail_text(client, each);
    }
    throw Error(failure.code(), text);
  }
}

}  // namespace byname::cli
