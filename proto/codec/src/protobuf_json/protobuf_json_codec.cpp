#include "protobuf/decoder.hpp"
#include "protobuf/encoder.hpp"
#include "protobuf_json/transcode.hpp"

namespace byname {
namespace {

class ProtobufJsonCodec final : public Codec {
 public:
  explicit ProtobufJsonCodec(Type type)
      : plan_(type), spellings_(plan_), borrows_(type.borrows()) {}

  Status decode(std::string_view input, void* value, Decoding& decoding) const override {
    StringOutput message;
    Status status = pb::json_to_message(plan_.root(), spellings_, input, decoding, message);
    if (!status.ok()) return status;
    std::string_view bytes = message.view();
    if (borrows_) {
      bytes = decoding.scratch.keep(bytes);
      decoding.value_bytes += bytes.size();
    }
    return pb::MessageDecoder::decode(plan_.root(), bytes, value, decoding);
  }

  Status encode(const void* value, Output& output) const override {
    StringOutput message;
    Status status = pb::encode_message(plan_.root(), value, message);
    if (!status.ok()) return status;
    return pb::message_to_json(plan_.root(), spellings_, message.view(), output);
  }

 private:
  pb::Plan plan_;
  pb::Spellings spellings_;
  bool borrows_;
};

}  // namespace

std::unique_ptr<const Codec> protobuf_json_codec(Type type) {
  return std::make_unique<ProtobufJsonCodec>(type);
}

}  // namespace byname
