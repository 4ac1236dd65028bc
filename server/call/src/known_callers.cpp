#include <algorithm>
#include <byname/call/known_callers.hpp>

namespace byname::detail {
namespace {

constexpr std::size_t most_known_bytes = std::size_t{8} << 20U;

/// The ends of credentials are a signature or are random, so they tell them apart well enough.
std::size_t hash_of_end(std::string_view text) {
  constexpr std::size_t hashed = 48;
  return std::hash<std::string_view>()(text.substr(text.size() - std::min(text.size(), hashed)));
}

}  // namespace

std::size_t KnownCallers::answer_key(const Origin& origin) const {
  std::size_t key = hash_of_end(origin.peer->address);
  for (const std::string& name : telling_keys_) {
    key = 31 * key + hash_of_end(origin.metadata.find(name).value_or(""));
  }
  return key;
}

std::shared_ptr<const Caller> KnownCallers::find(const Origin& origin, std::uint64_t generation) {
  if (std::exchange(generation_, generation) != generation) forget_all();
  const auto found = answers_.find(answer_key(origin));
  if (found == answers_.end()) return nullptr;
  const Answer& answer = found->second;
  const auto is_sent = [&](const auto& read) {
    return origin.metadata.find(read.first) == read.second;
  };
  const bool holds = answer.peer == origin.peer->address &&
                     answer.certificate_name == origin.peer->certificate_name &&
                     std::ranges::all_of(answer.metadata, is_sent) &&
                     std::chrono::system_clock::now() < *answer.caller->expires;
  return holds ? answer.caller : nullptr;
}

void KnownCallers::add(const Origin& origin, std::span<const std::string> keys,
                       std::shared_ptr<const Caller> caller) {
  constexpr std::size_t overhead = 512;
  if (bytes_ > most_known_bytes) forget_all();
  constexpr std::size_t most_telling_keys = 8;
  for (const std::string& key : keys) {
    if (telling_keys_.size() < most_telling_keys && std::ranges::count(telling_keys_, key) == 0) {
      telling_keys_.push_back(key);
    }
  }
  Answer answer{origin.peer->address, origin.peer->certificate_name, {}, std::move(caller)};
  answer.metadata.emplace_back("authorization", origin.metadata.find("authorization"));
  for (const std::string& key : keys) answer.metadata.emplace_back(key, origin.metadata.find(key));
  bytes_ += overhead;
  for (const auto& [key, value] : answer.metadata) bytes_ += value ? value->size() : 0;
  answers_.insert_or_assign(answer_key(origin), std::move(answer));
}

void KnownCallers::forget_all() {
  answers_.clear();
  bytes_ = 0;
}

}  // namespace byname::detail
