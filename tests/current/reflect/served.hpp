#pragma once

#include <gmock/gmock.h>

#include <byname/byname.hpp>
#include <byname/client.hpp>
#include <byname/reflect.hpp>

/// One object, served as "t.S" through a real socket.
class Served {
 public:
  template <class T>
  Served(std::shared_ptr<T> object, const byname::Class<T>& methods) {
    registry.expose("t.S", std::move(object), methods);
    byname::Options options;
    options.listen = "127.0.0.1:0";
    options.admin_listen = "";
    options.io_threads = 2;
    server_.emplace(registry, options).start();
    client.emplace(server_->address());
  }

  /// The result in JSON, or the error's text.
  std::string json(const std::string& method, std::string arguments = "[]") const {
    return json_at("t.S." + method, std::move(arguments));
  }
  std::string json_at(const std::string& name, std::string arguments) const {
    try {
      return client->call<byname::Json>(name, byname::Json{std::move(arguments)}).text;
    } catch (const byname::Error& error) {
      return error.what();
    }
  }

  byname::Registry registry;

 private:
  std::optional<byname::Server> server_;

 public:
  std::optional<byname::Client> client;
};

inline std::vector<std::string> names_in(const byname::ClassInfo& methods) {
  std::vector<std::string> names;
  for (const byname::Method& method : methods.methods()) names.push_back(method.name);
  return names;
}

inline byname::Method method_in(const byname::ClassInfo& methods, std::string_view name) {
  const std::vector<byname::Method> all = methods.methods();
  return all.at(std::ranges::find(all, name, &byname::Method::name) - all.begin());
}
