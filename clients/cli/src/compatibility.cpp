#include "compatibility.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <map>
#include <set>

namespace byname::cli {
namespace {

using v1::EnumeratorInfo;
using v1::FieldInfo;
using v1::MethodInfo;
using v1::TypeInfo;

std::string_view shape_of(const MethodInfo& method) {
  if (method.client_streaming) {
    return method.server_streaming ? "a two-way stream" : "a stream of requests";
  }
  return method.server_streaming ? "a stream of replies" : "a plain call";
}

bool is_container(const TypeInfo& type) {
  return type.kind == "list" || type.kind == "map" || type.kind == "optional";
}

/// Compares what travels one way. The server must accept all that an older client can send, and
/// may send only what that client can read.
class OneWay {
 public:
  OneWay(const MethodInfo& was, const MethodInfo& now, bool to_server,
         std::vector<std::string>& changes)
      : was_(was), now_(now), to_server_(to_server), changes_(changes) {}

  void compare(std::uint32_t old_index, std::uint32_t new_index, const std::string& path) {
    const TypeInfo& was = was_.types[old_index];
    const TypeInfo& now = now_.types[new_index];
    if (was.kind != now.kind) {
      if (!still_fits(was, now)) type_changed(path, was, now);
      return;
    }
    const bool is_described = was.kind == "struct" || !was.enumerators.empty();
    if (is_described && !seen_.emplace(old_index, new_index).second) return;
    if (was.kind == "struct") return compare_fields(was, now, path + '.');
    if (was.kind == "tuple" || was.kind == "variant") return compare_parts(was, now, path);
    if (was.kind == "callback") return compare_callbacks(was, now, path);
    if (was.kind == "object" && was.name != now.name) return type_changed(path, was, now);
    if (was.kind == "array") return compare_arrays(was, now, path);
    if (was.length != now.length && (to_server_ ? now : was).length != 0) {
      return type_changed(path, was, now);
    }
    if (was.kind == "map") compare(was.key, now.key, path + " (a key)");
    if (is_container(was)) {
      compare(was.element, now.element, was.kind == "optional" ? path : path + "[]");
    }
    compare_enumerators(was, now, path);
  }

  /// Arguments and outputs, which callers may take by position.
  void compare_in_order(const TypeInfo& was, const TypeInfo& now, const std::string& prefix) {
    compare_fields(was, now, prefix);
    for (std::size_t i = 0; i < was.fields.size(); ++i) {
      const FieldInfo* field = v1::find_field(now, was.fields[i].name);
      if (field == nullptr) continue;
      if (const std::size_t at = field - now.fields.data(); at != i) {
        add(prefix + was.fields[i].name,
            fmt::format("moved from position {} to {}, which breaks callers that go by position",
                        i + 1, at + 1));
      }
    }
  }

 private:
  bool still_fits(const TypeInfo& was, const TypeInfo& now) const {
    const Type written = v1::number_type(to_server_ ? was.kind : now.kind);
    const Type read = v1::number_type(to_server_ ? now.kind : was.kind);
    return written && read && v1::holds_all(read.kind(), written.kind());
  }

  void compare_fields(const TypeInfo& was, const TypeInfo& now, const std::string& prefix) {
    std::set<const FieldInfo*> kept;
    for (const FieldInfo& old_field : was.fields) {
      const FieldInfo* field = v1::find_field(now, old_field.name);
      if (field == nullptr) {
        add(prefix + old_field.name, "was removed");
      } else {
        kept.insert(field);
        compare_field(old_field, *field, prefix + old_field.name);
      }
    }
    for (const FieldInfo& field : now.fields) {
      if (field.required && !kept.contains(&field)) {
        add(prefix + field.name, "is new and has no default");
      }
    }
  }

  void compare_field(const FieldInfo& was, const FieldInfo& now, const std::string& path) {
    if (was.number != now.number) {
      add(path, fmt::format("changed its field number from {} to {}", was.number, now.number));
    }
    if (!to_server_ && was.name != now.name) {
      add(path, fmt::format("is now called {}, which breaks JSON clients", now.name));
    }
    if (now.required && !was.required) add(path, "may no longer be left out");
    // A field that becomes optional travels as before, unless protobuf needs a wrapper for it.
    const TypeInfo& type = now_.types[now.type];
    const bool became_optional =
        to_server_ && type.kind == "optional" && !is_container(was_.types[was.type]);
    compare(was.type, became_optional ? type.element : now.type, path);
  }

  /// Elements travel at their own width, so not even a wider integer fits.
  void compare_arrays(const TypeInfo& was, const TypeInfo& now, const std::string& path) {
    if (was_.types[was.element].name != now_.types[now.element].name ||
        !v1::allows_every_shape((to_server_ ? now : was).shape, (to_server_ ? was : now).shape)) {
      type_changed(path, was, now);
    }
  }

  /// A callback's arguments travel to the caller, whose function takes just so many.
  void compare_callbacks(const TypeInfo& was, const TypeInfo& now, const std::string& path) {
    const std::vector<FieldInfo>& taken = was_.types[was.key].fields;
    const std::vector<FieldInfo>& given = now_.types[now.key].fields;
    if (taken.size() != given.size()) return type_changed(path, was, now);
    OneWay to_caller(was_, now_, /*to_server=*/false, changes_);
    for (std::size_t i = 0; i < taken.size(); ++i) {
      to_caller.compare(taken[i].type, given[i].type,
                        fmt::format("{} (its argument {})", path, i + 1));
    }
    // A server that expects nothing ignores whatever the function returns.
    if (now_.types[now.element].kind != "void")
      compare(was.element, now.element, path + " (its result)");
  }

  /// Parts are numbered by position. A variant that is sent may gain alternatives at its end.
  void compare_parts(const TypeInfo& was, const TypeInfo& now, const std::string& path) {
    const std::size_t written = (to_server_ ? was : now).fields.size();
    const std::size_t read = (to_server_ ? now : was).fields.size();
    if (was.kind == "tuple" ? written != read : written > read) return type_changed(path, was, now);
    for (std::size_t i = 0; i < written; ++i) {
      if (was.fields[i].name != now.fields[i].name) return type_changed(path, was, now);
      compare(was.fields[i].type, now.fields[i].type, fmt::format("{}[{}]", path, i));
    }
  }

  void compare_enumerators(const TypeInfo& was, const TypeInfo& now, const std::string& path) {
    const auto& read = (to_server_ ? now : was).enumerators;
    for (const EnumeratorInfo& value : (to_server_ ? was : now).enumerators) {
      const auto known = std::ranges::find(read, value.name, &EnumeratorInfo::name);
      if (known == read.end()) {
        add(path, fmt::format(fmt::runtime(to_server_ ? "lost the value {} of {}"
                                                      : "may now be {}, a new value of {}"),
                              value.name, now.name));
      } else if (known->value != value.value) {
        add(path,
            fmt::format("changed the number of {} in {} from {} to {}", value.name, now.name,
                        (to_server_ ? value : *known).value, (to_server_ ? *known : value).value));
      }
    }
  }

  void type_changed(const std::string& path, const TypeInfo& was, const TypeInfo& now) {
    add(path, fmt::format("changed from {} to {}", was.name, now.name));
  }

  void add(const std::string& path, std::string_view change) {
    changes_.push_back(fmt::format("{}: {} {}", was_.name, path, change));
  }

  const MethodInfo& was_;
  const MethodInfo& now_;
  const bool to_server_;
  std::vector<std::string>& changes_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> seen_;
};

void compare_methods(const MethodInfo& was, const MethodInfo& now,
                     std::vector<std::string>& changes) {
  if (shape_of(was) != shape_of(now)) {
    changes.push_back(
        fmt::format("{}: changed from {} to {}", was.name, shape_of(was), shape_of(now)));
    return;
  }
  OneWay request(was, now, /*to_server=*/true, changes);
  if (was.client_streaming) {
    request.compare(was.request_type, now.request_type, "item");
  } else {
    request.compare_in_order(was.types[was.request_type], now.types[now.request_type], "argument ");
  }
  OneWay reply(was, now, /*to_server=*/false, changes);
  const TypeInfo& old_reply = was.types[was.reply_type];
  if (was.has_outputs && now.has_outputs) {
    reply.compare_in_order(old_reply, now.types[now.reply_type], "output ");
  } else if (old_reply.kind == "void") {
    // A client that expects nothing ignores whatever comes.
  } else if (was.has_outputs != now.has_outputs) {
    changes.push_back(was.name + (now.has_outputs ? ": gained outputs, so its reply is a struct"
                                                  : ": lost its outputs"));
  } else {
    reply.compare(was.reply_type, now.reply_type, "result");
  }
}

}  // namespace

std::vector<std::string> breaking_changes(const std::vector<v1::ServiceInfo>& saved,
                                          const std::vector<v1::ServiceInfo>& current) {
  std::map<std::string_view, const MethodInfo*> methods;
  for (const v1::ServiceInfo& service : current) {
    for (const MethodInfo& method : service.methods) methods[method.name] = &method;
  }
  std::vector<std::string> changes;
  for (const v1::ServiceInfo& service : saved) {
    for (const MethodInfo& method : service.methods) {
      if (const auto now = methods.find(method.name); now != methods.end()) {
        compare_methods(method, *now->second, changes);
      } else {
        changes.push_back(method.name + ": was removed");
      }
    }
  }
  return changes;
}

}  // namespace byname::cli
