#include "json/decoder.hpp"
#include "json/encoder.hpp"

namespace byname {
namespace {

/// JSON is led by names, which the type already indexes, so there is no table to build.
class JsonCodec final : public Codec {
 public:
  explicit JsonCodec(Type type) : type_(type) {}

  Status decode(std::string_view input, void* value, Decoding& decoding) const override {
    return json::decode(type_, input, value, decoding);
  }
  Status encode(const void* value, Output& output) const override {
    return json::encode(type_, value, output);
  }

 private:
  Type type_;
};

}  // namespace

std::unique_ptr<const Codec> json_codec(Type type) { return std::make_unique<JsonCodec>(type); }

}  // namespace byname
