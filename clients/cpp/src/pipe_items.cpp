#include "pipe_items.hpp"

#include "call_desk.hpp"

namespace byname::detail::remote {
namespace {

std::int64_t cost_of(const EncodedBytes& item) {
  return static_cast<std::int64_t>(item.size() + v1::item_cost);
}

Status already_under_way(const std::string& operation) {
  return {Code::failed_precondition, "the stream's last " + operation + " has yet to end"};
}

}  // namespace

void PipeItems::read(Read request) {
  const std::lock_guard lock(mutex_);
  if (read_.operation) return request.operation->finish(already_under_way("read"));
  if (auto status = try_read(request)) return request.operation->finish(std::move(*status));
  keep_waiting(*request.operation);
  read_ = std::move(request);
}

std::optional<Status> PipeItems::try_read(const Read& request) {
  if (request.on_end != nullptr) {
    if (!received_.empty()) return take_item(request.item);
    if (outcome_ && outcome_->ok()) request.on_end(request.operation->result);
    return outcome_;
  }
  if (!outcome_ && received_.size() < 2) {
    if (!received_.empty()) repay(received_.front());
    return std::nullopt;
  }
  if (outcome_ && !outcome_->ok()) return outcome_;
  if (received_.size() == 1) return take_item(request.item);
  return Status(Code::failed_precondition, "finish() needs exactly one reply; use read()");
}

Status PipeItems::take_item(void* value) {
  Item item = std::move(received_.front());
  received_.pop_front();
  repay(item);
  const ObjectScope scope(item.objects, item.objects.empty() ? nullptr : session_.lock(),
                          inherited_);
  Status status = binding_->decode(item.bytes, value);
  if (!status.ok()) {
    outcome_.reset();
    fail(status);
  }
  return status;
}

void PipeItems::repay(Item& item) {
  unread_ -= item.cost;
  owed_ += std::exchange(item.cost, 0);
  if (owed_ >= credit_step && !outcome_) poke();
}

bool PipeItems::write(const std::shared_ptr<PendingCall>& operation, const Argument* item) {
  const std::lock_guard lock(mutex_);
  std::optional<Status> status;
  if (write_) {
    status = already_under_way("write");
  } else if (closing_ || outcome_) {
    status = Status();
  } else if (binding_) {
    status = item != nullptr ? queue(*item) : Status();
    if (status->ok()) status = try_write(*operation);
  } else if (item != nullptr) {
    ObjectList none;
    early_item_ = ArgumentCopies::of({item, 1}, none, *session_.lock());
    if (!early_item_) return false;
  }
  if (status) {
    operation->finish(std::move(*status));
  } else {
    keep_waiting(*operation);
    write_ = operation;
  }
  return true;
}

Status PipeItems::queue(const Argument& item) {
  Status status = try_binding(
      [&] { unsent_cost_ += cost_of(unsent_.emplace_back(binding_->encode({&item, 1}))); });
  if (credit_ > 0) poke();
  return status;
}

std::optional<Status> PipeItems::try_write(PendingCall& operation) {
  if (outcome_) return Status();
  if (!binding_) return std::nullopt;
  if (const auto early = std::move(early_item_)) {
    if (Status status = queue(early->arguments()[0]); !status.ok()) return status;
  }
  if (unsent_cost_ >= v1::first_stream_credit) return std::nullopt;
  as<bool>(operation.result) = true;
  return Status();
}

void PipeItems::keep_waiting(PendingCall& operation) {
  attach(operation).whole = call_;
  operation.attended = true;
  operation.nested = desk_.in_callback();
}

void PipeItems::close() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(closing_, true) && !outcome_) poke();
}

void PipeItems::cancel() {
  const std::lock_guard lock(mutex_);
  if (!outcome_) fail(caller_cancelled());
}

void PipeItems::fail(Status cause) {
  if (auto call = call_.lock()) desk_.cancel(std::move(call), cause);
  outcome_ = std::move(cause);
  received_.clear();
  poke();
}

Status PipeItems::failure() {
  const std::lock_guard lock(mutex_);
  return outcome_.value_or(Status());
}

void PipeItems::end(const Status& outcome, const Metadata& trailers) {
  const std::lock_guard lock(mutex_);
  if (outcome_) return;
  outcome_ = outcome;
  metadata_.insert(metadata_.end(), trailers.begin(), trailers.end());
  if (read_.operation || write_) poke();
}

void PipeItems::poke() {
  if (poked_) return;
  if (auto call = call_.lock()) {
    poked_ = true;
    desk_.poke(std::move(call));
  }
}

void PipeItems::start(std::shared_ptr<const UsageBinding> binding) {
  const std::lock_guard lock(mutex_);
  binding_ = std::move(binding);
  if (write_ || closing_) poke();
}

bool PipeItems::started() {
  const std::lock_guard lock(mutex_);
  return binding_ != nullptr;
}

bool PipeItems::receive(std::string_view item, ObjectList objects) {
  const std::lock_guard lock(mutex_);
  if (outcome_) return true;
  if (unread_ > most_overdrawn) return false;
  const std::size_t cost = item.size() + v1::item_cost;
  unread_ += cost;
  received_.push_back({std::string(item), std::move(objects), cost});
  return true;
}

void PipeItems::receive_extras(const v1::StreamPart& part) {
  const std::lock_guard lock(mutex_);
  if (outcome_) return;
  for (const auto& [key, value] : part.metadata) metadata_.emplace_back(key, value);
  credit_ += static_cast<std::int64_t>(std::min<std::uint64_t>(part.credit, UINT32_MAX));
  if (part.credit > 0 && !unsent_.empty()) poke();
}

bool PipeItems::fill(PipeBatch& batch, std::uint64_t tag) {
  const std::lock_guard lock(mutex_);
  if (outcome_) return true;
  v1::StreamPart part;
  part.tag = tag;
  if (owed_ >= credit_step) part.credit = std::exchange(owed_, 0);
  for (; !unsent_.empty() && credit_ > 0; unsent_.pop_front()) {
    EncodedBytes& item = unsent_.front();
    if (Status refusal = batch.check_size(item.size(), "an item"); !refusal.ok()) {
      fail(std::move(refusal));
      return true;
    }
    if (!batch.make_room(item.size())) break;
    credit_ -= cost_of(item);
    unsent_cost_ -= cost_of(item);
    part.items.push_back(batch.keep(std::move(item)));
  }
  part.end = closing_ && !closed_ && unsent_.empty() && !early_item_;
  closed_ = closed_ || part.end;
  if (write_ && !part.items.empty()) poke();
  if (part.end || part.credit > 0 || !part.items.empty()) {
    batch.message.streams.push_back(std::move(part));
  }
  return unsent_.empty() || credit_ <= 0;
}

void PipeItems::serve() {
  const auto deliver = [this](const std::shared_ptr<PendingCall>& operation, Status status) {
    operation->status = std::move(status);
    operation->settled = true;
    desk_.deliver(operation);
  };
  // They are destroyed after the lock has been given up.
  std::shared_ptr<PendingCall> read;
  std::shared_ptr<PendingCall> written;
  const std::lock_guard lock(mutex_);
  poked_ = false;
  if (auto status = read_.operation ? try_read(read_) : std::nullopt) {
    read = std::move(read_.operation);
    deliver(read, std::move(*status));
  }
  if (auto status = write_ ? try_write(*write_) : std::nullopt) {
    written = std::move(write_);
    deliver(written, std::move(*status));
  }
}

}  // namespace byname::detail::remote
