#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <byname/client/detail/pending_call.hpp>

#include "reference_finder.hpp"

namespace byname::detail::remote {

class BatchPipe;
class CallDesk;

/// Ties something to the pipe that it must travel on. The pipe stays open while anything but itself
/// holds its link.
struct PipeLink {
  std::shared_ptr<CallDesk> desk;
  std::weak_ptr<ClientSession> session;
  /// What the callbacks that have run cost, less the credit that was given back for them.
  std::atomic<std::size_t> callback_debt = 0;
  /// What those cost that have yet to run, but whose credit was given back already.
  std::atomic<std::size_t> callback_advance = 0;

  // These are the batcher's.

  /// Null once it has ended.
  BatchPipe* pipe = nullptr;
  std::string why_ended;
};

/// A reference that the server holds for this client, or will. Destroying it queues the release.
struct HeldReference {
  HeldReference(std::string_view text, const std::string* of_class)
      : reference(text), class_name(of_class) {}
  ~HeldReference();

  std::string reference;
  /// Null until its maker has been resolved.
  std::atomic<const std::string*> class_name;
  /// Whether its maker has yet to be answered.
  std::atomic<bool> pending = false;
  /// Whether its maker gave a null pointer.
  std::atomic<bool> is_null = false;

  // These are the batcher's.

  /// Null while its maker is unsent, and if that made nothing.
  std::shared_ptr<PipeLink> link;
  /// The object that its maker was called on.
  std::shared_ptr<HeldReference> parent;
  std::uint64_t maker_tag = 0;
  /// What a call that uses it fails with.
  Status failure;
};

using ObjectList = boost::container::small_vector<std::shared_ptr<HeldReference>, 2>;

/// Holds each object in a message from the server, so that those which nobody takes are released.
/// `promised` stands for its own reference.
ObjectList adopt_objects(const ReferenceFinder& finder, std::string_view message,
                         const std::shared_ptr<PipeLink>& link,
                         const std::shared_ptr<HeldReference>& parent,
                         const std::shared_ptr<HeldReference>& promised = nullptr);

/// While it lives, each `Remote` that this thread encodes is added to `objects`, and each that it
/// decodes is one of those.
class ObjectScope {
 public:
  /// A decoded `Remote` gets `session` and `options`.
  explicit ObjectScope(ObjectList& objects, std::shared_ptr<ClientSession> session = nullptr,
                       std::shared_ptr<const CallOptions> options = nullptr);
  ObjectScope(const ObjectScope&) = delete;
  ObjectScope& operator=(const ObjectScope&) = delete;
  ~ObjectScope();

  /// A `Remote` of any other client is refused, unless this is null.
  const ClientSession* sender = nullptr;
  /// Whether a null `Remote` is encoded, as an empty string, rather than refused.
  bool keeps_null = false;

 private:
  friend struct byname::Convert<Remote>;

  static ObjectScope& current();
  const std::shared_ptr<HeldReference>& find(std::string_view reference);

  ObjectList& objects_;
  const std::shared_ptr<ClientSession> session_;
  const std::shared_ptr<const CallOptions> options_;
  ObjectScope* const outer_;
  /// Of the first `indexed_` objects.
  boost::unordered_flat_map<std::string_view, std::size_t> places_;
  std::size_t indexed_ = 0;
};

}  // namespace byname::detail::remote
