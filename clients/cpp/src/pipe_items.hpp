#pragma once

#include <byname/client/detail/item_stream.hpp>
#include <mutex>

#include "attachments.hpp"
#include "pipe_batch.hpp"

namespace byname::detail::remote {

/// The items of a call that streams on a pipe, between the caller's threads and the batcher. Each
/// direction has credit, so a stream that nobody reads holds up nothing else.
class PipeItems {
 public:
  using Read = AsyncItemStream::Read;

  /// `desk` must outlive every use of this.
  PipeItems(CallDesk& desk, const std::shared_ptr<ClientSession>& session,
            const std::shared_ptr<PendingCall>& call)
      : desk_(desk), session_(session), call_(call), inherited_(attach(*call).inherited) {}

  // The caller's side. An operation is finished here if it can be, and otherwise by `serve`.

  void read(Read request);
  /// With no item, it only waits for the call to be sent. Returns false, having done nothing, for
  /// an item that must wait for that.
  bool write(const std::shared_ptr<PendingCall>& operation, const Argument* item);
  void close();
  void cancel();
  const Metadata& metadata() const { return metadata_; }
  /// Why the call failed, if it has.
  Status failure();

  /// Any thread may call it. Items that have come can still be read.
  void end(const Status& outcome, const Metadata& trailers);

  // The batcher's side.

  /// The call has been written, for this binding.
  void start(std::shared_ptr<const UsageBinding> binding);
  bool started();
  /// False if the server has gone far past its credit.
  bool receive(std::string_view item, ObjectList objects);
  void receive_extras(const v1::StreamPart& part);
  /// Adds what there is to send. Returns false if some of it needs another batch.
  bool fill(PipeBatch& batch, std::uint64_t tag);
  /// Ends the read and the write that are under way, if they can be ended.
  void serve();

 private:
  struct Item {
    std::string bytes;
    ObjectList objects;
    /// Of the credit, until that has been counted as owed.
    std::size_t cost;
  };

  // These need the lock. The first two give nothing while the operation has to wait.

  std::optional<Status> try_read(const Read& request);
  std::optional<Status> try_write(PendingCall& operation);
  Status take_item(void* value);
  void repay(Item& item);
  Status queue(const Argument& item);
  void keep_waiting(PendingCall& operation);
  void fail(Status cause);
  void poke();

  CallDesk& desk_;
  const std::weak_ptr<ClientSession> session_;
  const std::weak_ptr<PendingCall> call_;
  const std::shared_ptr<const CallOptions> inherited_;

  std::mutex mutex_;
  /// Null until the call has been written.
  std::shared_ptr<const UsageBinding> binding_;
  std::optional<Status> outcome_;
  Metadata metadata_;
  bool poked_ = false;

  Read read_;
  std::deque<Item> received_;
  /// The cost of the items that wait, and of those that were read, but have yet to be paid back.
  std::size_t unread_ = 0;
  std::size_t owed_ = 0;

  std::shared_ptr<PendingCall> write_;
  /// What that writes, if the call had not been written.
  std::unique_ptr<ArgumentCopies> early_item_;
  std::deque<EncodedBytes> unsent_;
  std::int64_t unsent_cost_ = 0;
  std::int64_t credit_ = v1::first_stream_credit;
  bool closing_ = false;
  bool closed_ = false;
};

}  // namespace byname::detail::remote
