#include <byname/call/objects/object_sender.hpp>

namespace byname::detail {

ObjectSender::~ObjectSender() {
  if (!made_.empty()) table_.release_undelivered(made_);
  if (!used_.empty() || lineage_.account != nullptr) {
    table_.finish({used_.data(), used_.size()}, lineage_, lane_);
  }
}

HeldObject* ObjectSender::keep_using(HeldObject* held) {
  if (held != nullptr) used_.push_back(held);
  return held;
}

std::string ObjectSender::send(SentObject sent) {
  const ReferenceId id = chosen_ ? *std::exchange(chosen_, std::nullopt) : ReferenceId::random();
  table_.add(id, sent, lineage_);
  made_.push_back(id);
  return id.text();
}

}  // namespace byname::detail
