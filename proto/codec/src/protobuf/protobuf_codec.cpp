#include "protobuf/decoder.hpp"
#include "protobuf/encoder.hpp"

namespace byname {
namespace {

class ProtobufCodec final : public Codec {
 public:
  explicit ProtobufCodec(Type type) : plan_(type) {}

  Status decode(std::string_view input, void* value, Decoding& decoding) const override {
    return pb::MessageDecoder::decode(plan_.root(), input, value, decoding);
  }

  Status encode(const void* value, Output& output) const override {
    return pb::encode_message(plan_.root(), value, output);
  }

 private:
  pb::Plan plan_;
};

}  // namespace

std::unique_ptr<const Codec> protobuf_codec(Type type) {
  return std::make_unique<ProtobufCodec>(type);
}

}  // namespace byname
