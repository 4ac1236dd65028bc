// byname's codec beside libprotobuf's JSON conversion, between text and the same plain struct.

#include <benchmark/benchmark.h>
#include <google/protobuf/util/json_util.h>

#include <byname/codec/codec.hpp>
#include <byname/reflection/type_of.hpp>

#include "bench/workloads_peer.hpp"

namespace {

template <class Plain>
class BynameJson {
 public:
  Plain decode(const std::string& text) {
    byname::Scratch scratch;
    byname::Decoding decoding{scratch};
    Plain value;
    codec_->decode(text, &value, decoding).check();
    return value;
  }
  std::string_view encode(const Plain& value) {
    output_.set_size(0);
    codec_->encode(&value, output_).check();
    return output_.view();
  }

 private:
  std::unique_ptr<const byname::Codec> codec_ = byname::json_codec(byname::type_of<Plain>());
  byname::StringOutput output_;
};

/// It keeps its message and its output, as byname keeps its buffers.
template <class Message>
class PeerJson {
 public:
  // Inlined, this draws a false -Wfree-nonheap-object from GCC 12.
  [[gnu::noinline]] auto decode(const std::string& text) {
    check(google::protobuf::util::JsonStringToMessage(text, &message_));
    return work::from_peer(message_);
  }
  std::string_view encode(const auto& value) {
    message_.Clear();
    output_.clear();
    work::to_peer(value, message_);
    google::protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = true;
    check(google::protobuf::util::MessageToJsonString(message_, &output_, options));
    return output_;
  }

 private:
  static void check(const auto& status) {
    if (!status.ok()) throw std::runtime_error(status.ToString());
  }

  Message message_;
  std::string output_;
};

/// Both sides decode the same text, and `Other` must read back what `Side` writes.
template <class Side, class Other, class Plain>
void measure(const std::string& name, const Plain& sample) {
  benchmark::RegisterBenchmark((name + "/decode").c_str(), [sample](benchmark::State& state) {
    const std::string text(BynameJson<Plain>().encode(sample));
    Side side;
    if (side.decode(text) != sample) return state.SkipWithError("wrong answer");
    for (auto _ : state) {
      const Plain value = side.decode(text);
      benchmark::DoNotOptimize(&value);
    }
  });
  benchmark::RegisterBenchmark((name + "/encode").c_str(), [sample](benchmark::State& state) {
    Side side;
    const std::string text(side.encode(sample));
    if (Other().decode(text) != sample) return state.SkipWithError("wrong answer");
    for (auto _ : state) benchmark::DoNotOptimize(side.encode(sample));
  });
}

template <class Message, class Plain>
void compare(const std::string& name, const Plain& sample) {
  measure<BynameJson<Plain>, PeerJson<Message>>("byname/" + name, sample);
  measure<PeerJson<Message>, BynameJson<Plain>>("peer/" + name, sample);
}

}  // namespace

int main(int argc, char** argv) {
  compare<peer::AddRequest>("add", work::Add{20, 22});
  compare<peer::Scalars>("scalars", work::sample_scalars());
  compare<peer::Text>("text", work::sample_text());
  compare<peer::Order>("order", work::sample_order());
  compare<peer::Items>("items", work::sample_items());
  compare<peer::Counts>("counts", work::sample_counts());
  compare<peer::Doubles>("doubles", work::sample_doubles());
  compare<peer::Blob>("bytes", work::sample_blob(std::size_t{1} << 20U));
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
