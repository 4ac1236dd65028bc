#pragma once

#include <workloads.pb.h>

#include "bench/workloads.hpp"

// What a program with generated code writes to move between messages and its plain structs. Link
// `workloads_stubs`.

namespace work {

inline Add from_peer(const peer::AddRequest& from) { return {from.a(), from.b()}; }

inline void to_peer(const Add& from, peer::AddRequest& to) {
  to.set_a(from.a);
  to.set_b(from.b);
}

inline Scalars from_peer(const peer::Scalars& from) {
  return {from.id(),    from.offset(), from.count(),   from.mask(),
          from.ratio(), from.weight(), from.enabled(), from.stamp()};
}

inline void to_peer(const Scalars& from, peer::Scalars& to) {
  to.set_id(from.id);
  to.set_offset(from.offset);
  to.set_count(from.count);
  to.set_mask(from.mask);
  to.set_ratio(from.ratio);
  to.set_weight(from.weight);
  to.set_enabled(from.enabled);
  to.set_stamp(from.stamp);
}

inline Text from_peer(const peer::Text& from) { return {from.text()}; }

inline void to_peer(const Text& from, peer::Text& to) { to.set_text(from.text); }

inline Item from_peer(const peer::Item& from) {
  return {from.sku(), from.count(), from.price(), from.gift()};
}

inline void to_peer(const Item& from, peer::Item& to) {
  to.set_sku(from.sku);
  to.set_count(from.count);
  to.set_price(from.price);
  to.set_gift(from.gift);
}

using PeerItems = google::protobuf::RepeatedPtrField<peer::Item>;

inline std::vector<Item> from_peer(const PeerItems& from) {
  std::vector<Item> items;
  items.reserve(static_cast<std::size_t>(from.size()));
  for (const peer::Item& item : from) items.push_back(from_peer(item));
  return items;
}

inline void to_peer(const std::vector<Item>& from, PeerItems& to) {
  to.Reserve(static_cast<int>(from.size()));
  for (const Item& item : from) to_peer(item, *to.Add());
}

inline Order from_peer(const peer::Order& from) {
  const peer::Customer& customer = from.customer();
  const peer::Address& shipping = from.shipping();
  return {from.id(),
          static_cast<State>(from.state()),
          from.placed_at(),
          {customer.id(), customer.name(), customer.email(), customer.member()},
          {shipping.street(), shipping.city(), shipping.postcode(), shipping.country()},
          from_peer(from.items()),
          {from.tags().begin(), from.tags().end()},
          from.has_note() ? std::optional(from.note()) : std::nullopt,
          from.total()};
}

inline void to_peer(const Order& from, peer::Order& to) {
  to.set_id(from.id);
  to.set_state(static_cast<peer::State>(from.state));
  to.set_placed_at(from.placed_at);
  peer::Customer& customer = *to.mutable_customer();
  customer.set_id(from.customer.id);
  customer.set_name(from.customer.name);
  customer.set_email(from.customer.email);
  customer.set_member(from.customer.member);
  peer::Address& shipping = *to.mutable_shipping();
  shipping.set_street(from.shipping.street);
  shipping.set_city(from.shipping.city);
  shipping.set_postcode(from.shipping.postcode);
  shipping.set_country(from.shipping.country);
  to_peer(from.items, *to.mutable_items());
  for (const std::string& tag : from.tags) to.add_tags(tag);
  if (from.note) to.set_note(*from.note);
  to.set_total(from.total);
}

inline Items from_peer(const peer::Items& from) { return {from_peer(from.items())}; }

inline void to_peer(const Items& from, peer::Items& to) {
  to_peer(from.items, *to.mutable_items());
}

inline Counts from_peer(const peer::Counts& from) {
  Counts result;
  for (const auto& entry : from.counts()) result.counts.emplace(entry.first, entry.second);
  return result;
}

inline void to_peer(const Counts& from, peer::Counts& to) {
  auto& counts = *to.mutable_counts();
  for (const auto& [key, count] : from.counts) counts[key] = count;
}

inline Doubles from_peer(const peer::Doubles& from) {
  return {{from.values().data(), from.values().data() + from.values_size()}};
}

inline void to_peer(const Doubles& from, peer::Doubles& to) {
  to.mutable_values()->Add(from.values.data(), from.values.data() + from.values.size());
}

inline Blob from_peer(const peer::Blob& from) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(from.data().data());
  return {{first, first + from.data().size()}};
}

inline void to_peer(const Blob& from, peer::Blob& to) {
  to.mutable_data()->assign(reinterpret_cast<const char*>(from.data.data()), from.data.size());
}

}  // namespace work
