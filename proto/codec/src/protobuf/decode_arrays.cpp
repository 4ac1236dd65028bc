#include <fmt/format.h>

#include <algorithm>

#include "protobuf/decoder.hpp"

namespace byname::pb {
namespace {

/// An array's data, which nearly always comes in one record and is then not copied.
class JoinedRecords {
 public:
  void add(ByteRange record, bool replaces) {
    if (replaces || bytes_.empty()) {
      bytes_ = {record.first, record.size()};
      joined_.clear();
      return;
    }
    if (joined_.empty()) joined_ = bytes_;
    bytes_ = joined_.append(record.first, record.end);
  }
  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
  std::string joined_;
};

/// Stops once there are more axes than any array has. False if a varint is cut short.
bool read_lengths(ByteRange varints, detail::ArrayShape& shape) {
  for (const char* at = varints.first; at != varints.end && shape.size() <= max_rank;) {
    const auto [next, length] = read_varint(at, varints.end);
    if (next == nullptr) return false;
    shape.push_back(length);
    at = next;
  }
  return true;
}

}  // namespace

bool MessageDecoder::read_array(const Node& node, ByteRange body, void* array) {
  detail::ArrayShape shape;
  JoinedRecords data;
  for (const char* at = body.first; at != body.end;) {
    const ReadCursor found = find_slot(node, at, body.end);
    if (found.at == nullptr) return false;
    const WireType wire = wire_type_in(load<std::uint8_t>(at));
    at = found.at;
    if (found.slot == nullptr) continue;
    const ByteRange record = wire == WireType::length
                                 ? read_payload(at, body.end)
                                 : ByteRange{at, skip_value(wire, at, body.end)};
    at = record.end;
    if (at == nullptr || (found.slot->number == 1 && !read_lengths(record, shape))) {
      malformed();
      return false;
    }
    if (found.slot->number == 2) data.add(record, found.slot->node->op != Op::list);
  }

  const std::string_view bytes = data.bytes();
  if (shape.empty() && bytes.empty()) detail::complete_empty_shape(node.type, shape);
  if (!admit_shape(node.type, shape)) return false;
  const std::size_t wanted = detail::element_count(shape) * node.type.element().size();
  if (bytes.size() != wanted) {
    return path_.expected(
        fmt::format("{} bytes of data for the shape {}", wanted, detail::shape_text(shape)),
        std::to_string(bytes.size()));
  }
  if (node.type.element().kind() == Kind::boolean &&
      std::ranges::any_of(bytes, [](unsigned char byte) { return byte > 1; })) {
    return path_.fail("a bool in an array must be the byte 0 or 1");
  }
  if (!charge(wanted + shape.size() * sizeof(std::size_t))) return false;
  detail::assign_rows(node.type, array, shape, bytes.data());
  return true;
}

}  // namespace byname::pb
