#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <google/protobuf/map.h>

#include <Eigen/Core>
#include <boost/circular_buffer.hpp>
#include <boost/container/flat_map.hpp>
#include <boost/container/flat_set.hpp>
#include <boost/container/small_vector.hpp>
#include <boost/core/span.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <byname/reflection.hpp>
#include <glm/vec2.hpp>

// Other libraries' types, made to travel as the compiler's errors advise.

template <class... A>
inline constexpr bool byname::is_container<absl::flat_hash_map<A...>> = true;
template <class... A>
inline constexpr bool byname::is_container<absl::btree_multimap<A...>> = true;
template <>
inline constexpr bool byname::is_container<absl::InlinedVector<std::string, 2>> = true;
template <>
inline constexpr bool byname::is_container<google::protobuf::Map<std::string, int>> = true;
template <>
inline constexpr bool byname::is_container<boost::container::small_vector<int, 2>> = true;
template <>
inline constexpr bool byname::is_container<boost::unordered_flat_set<int>> = true;
template <>
inline constexpr bool byname::is_container<boost::span<const int>> = true;
template <>
inline constexpr bool byname::is_container<boost::circular_buffer<int>> = true;

template <>
struct byname::Convert<Eigen::VectorXd> {
  static std::vector<double> to_wire(const Eigen::VectorXd& vector) {
    return {vector.begin(), vector.end()};
  }
  static Eigen::VectorXd from_wire(const std::vector<double>& numbers) {
    return Eigen::VectorXd::Map(numbers.data(), std::ssize(numbers));
  }
};

template <>
struct byname::Describe<glm::vec2> {
  static void describe(Struct<glm::vec2>& type) {
    type.name("Vec2");
    type.field("x", &glm::vec2::x);
    type.field("y", &glm::vec2::y);
  }
};
