#include <byname/codec/json/encoder.hpp>

#include "json/decoder.hpp"

namespace byname {
namespace {

/// JSON is led by names, which the type already indexes, so it is read and written from the type.
class JsonCodec final : public Codec {
 public:
  JsonCodec(Type type, Int64As int64) : type_(type), footprints_(type), int64_(int64) {}

  Status decode(std::string_view input, void* value, Decoding& decoding) const override {
    return json::decode(type_, footprints_, input, value, decoding);
  }
  Status encode(const void* value, Output& output) const override {
    return json::encode(type_, value, output, int64_);
  }

 private:
  Type type_;
  json::Footprints footprints_;
  Int64As int64_;
};

}  // namespace

std::unique_ptr<const Codec> json_codec(Type type, Int64As int64) {
  return std::make_unique<JsonCodec>(type, int64);
}

}  // namespace byname
