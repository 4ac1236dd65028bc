// byname's codec beside generated code and its conversion, between bytes and the same plain struct.

#include <benchmark/benchmark.h>

#include <byname/codec/codec.hpp>
#include <byname/reflection/type_of.hpp>

#include "bench/workloads_peer.hpp"

namespace {

using google::protobuf::Arena;

/// Times `step`, whose argument says whether to check its answer, as it does once beforehand.
template <class Step>
void measure(const std::string& name, const Step& step) {
  benchmark::RegisterBenchmark(name.c_str(), [step](benchmark::State& state) {
    if (!step(true)) return state.SkipWithError("wrong answer");
    for (auto _ : state) benchmark::DoNotOptimize(step(false));
  });
}

template <class Plain>
bool holds(Plain&& value, const Plain& sample, bool check) {
  benchmark::DoNotOptimize(value);
  return !check || value == sample;
}

template <class Plain>
void measure_byname(const std::string& name, const Plain& sample) {
  const std::shared_ptr codec = byname::protobuf_codec(byname::type_of<Plain>());
  const auto output = std::make_shared<byname::StringOutput>();
  codec->encode(&sample, *output).check();
  const auto scratch = std::make_shared<byname::Scratch>();
  const auto decodes = [=](std::string_view bytes, bool check) {
    scratch->clear();
    byname::Decoding decoding{*scratch};
    Plain value;
    return codec->decode(bytes, &value, decoding).ok() && holds(std::move(value), sample, check);
  };
  measure(name + "/decode/byname",
          [=, bytes = std::string(output->view())](bool check) { return decodes(bytes, check); });
  measure(name + "/encode/byname", [=](bool check) {
    output->set_size(0);
    return codec->encode(&sample, *output).ok() && (!check || decodes(output->view(), true));
  });
}

/// `with_message` lends an empty message to a function, in one of the ways that a program can.
template <class Message, class Plain, class Lend>
void measure_peer(const std::string& name, const std::string& way, const Plain& sample,
                  const Lend& with_message) {
  Message filled;
  to_peer(sample, filled);
  const auto output = std::make_shared<std::string>(filled.SerializeAsString());
  measure(name + "/decode/" + way, [=, bytes = *output](bool check) {
    return with_message([&](Message& message) {
      return message.MergeFromString(bytes) && holds(work::from_peer(message), sample, check);
    });
  });
  measure(name + "/encode/" + way, [=](bool check) {
    return with_message([&](Message& message) {
      to_peer(sample, message);
      return message.SerializeToArray(output->data(), static_cast<int>(output->size())) &&
             (!check || (message.ParseFromString(*output) && work::from_peer(message) == sample));
    });
  });
}

template <class Message, class Plain>
void measure_all(const std::string& name, const Plain& sample) {
  measure_byname(name, sample);
  measure_peer<Message>(name, "fresh", sample, [](auto use) {
    Message message;
    return use(message);
  });
  measure_peer<Message>(name, "reused", sample, [message = std::make_shared<Message>()](auto use) {
    message->Clear();
    return use(*message);
  });
  const auto block = std::make_shared<std::string>(std::size_t{4} << 20U, '\0');
  measure_peer<Message>(name, "arena", sample, [block](auto use) {
    Arena arena(block->data(), block->size());
    return use(*Arena::CreateMessage<Message>(&arena));
  });
}

}  // namespace

int main(int argc, char** argv) {
  measure_all<peer::AddRequest>("add", work::Add{20, 22});
  measure_all<peer::Scalars>("scalars", work::sample_scalars());
  measure_all<peer::Text>("text", work::sample_text());
  measure_all<peer::Order>("order", work::sample_order());
  measure_all<peer::Items>("items", work::sample_items());
  measure_all<peer::Counts>("counts", work::sample_counts());
  measure_all<peer::Doubles>("doubles", work::sample_doubles());
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
