#include "held_reference.hpp"

#include <byname/client/remote.hpp>

#include "call_desk.hpp"

namespace byname {
namespace detail::remote {
namespace {

thread_local ObjectScope* innermost_object_scope = nullptr;
/// Where a destructor leaves its parent, so that a long line of objects needs no deep stack.
thread_local std::shared_ptr<HeldReference>* next_to_drop = nullptr;

}  // namespace

HeldReference::~HeldReference() {
  if (link) {
    const std::shared_ptr<CallDesk> desk = link->desk;
    desk->release({std::move(link), std::move(reference)});
  }
  if (!parent) return;
  if (next_to_drop != nullptr) {
    *next_to_drop = std::move(parent);
    return;
  }
  next_to_drop = &parent;
  while (parent) std::exchange(parent, nullptr).reset();
  next_to_drop = nullptr;
}

ObjectList adopt_objects(const ReferenceFinder& finder, std::string_view message,
                         const std::shared_ptr<PipeLink>& link,
                         const std::shared_ptr<HeldReference>& parent,
                         const std::shared_ptr<HeldReference>& promised) {
  ObjectList objects;
  finder.find(message, [&](std::string_view reference, const std::string& class_name) {
    const bool is_promised = promised && promised->reference == reference;
    HeldReference& object = *objects.emplace_back(
        is_promised ? promised : std::make_shared<HeldReference>(reference, &class_name));
    object.link = link;
    object.parent = parent;
  });
  return objects;
}

ObjectScope::ObjectScope(ObjectList& objects, std::shared_ptr<ClientSession> session,
                         std::shared_ptr<const CallOptions> options)
    : objects_(objects),
      session_(std::move(session)),
      options_(std::move(options)),
      outer_(std::exchange(innermost_object_scope, this)) {}

ObjectScope::~ObjectScope() { innermost_object_scope = outer_; }

ObjectScope& ObjectScope::current() {
  if (innermost_object_scope != nullptr) return *innermost_object_scope;
  throw std::invalid_argument("a Remote can travel only in a call of its own client");
}

const std::shared_ptr<HeldReference>& ObjectScope::find(std::string_view reference) {
  if (!objects_.empty() && objects_.back()->reference == reference) return objects_.back();
  for (; indexed_ < objects_.size(); ++indexed_) {
    places_.emplace(objects_[indexed_]->reference, indexed_);
  }
  const auto found = places_.find(reference);
  if (found == places_.end()) throw std::invalid_argument("the reference is malformed");
  return objects_[found->second];
}

}  // namespace detail::remote

Remote::operator bool() const { return endpoint_.object() && !endpoint_.object()->is_null; }

std::string_view Remote::class_name() const {
  const std::string* name = *this ? endpoint_.object()->class_name.load() : nullptr;
  return name != nullptr ? *name : std::string_view();
}

std::string_view Remote::reference() const {
  return *this ? endpoint_.object()->reference : std::string_view();
}

std::string Convert<Remote>::to_wire(const Remote& remote) {
  auto& scope = detail::remote::ObjectScope::current();
  if (!remote) {
    if (scope.keeps_null) return {};
    throw std::invalid_argument("the Remote is null");
  }
  if (scope.sender != nullptr && !remote.endpoint_.belongs_to(*scope.sender)) {
    throw std::invalid_argument("the Remote belongs to another client");
  }
  return scope.objects_.emplace_back(remote.endpoint_.object())->reference;
}

Remote Convert<Remote>::from_wire(const std::string& reference) {
  if (reference.empty()) return {};
  auto& scope = detail::remote::ObjectScope::current();
  return Remote(detail::remote::Endpoint(scope.session_, scope.options_, scope.find(reference)));
}

}  // namespace byname
