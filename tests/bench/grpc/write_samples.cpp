// Writes each workload's request and right reply into a folder, as <name>.<side>.request and
// <name>.<side>.reply. The sides are byname (protobuf), json and peer.

#include <byname/codec/codec.hpp>
#include <byname/reflection/type_of.hpp>
#include <filesystem>
#include <fstream>

#include "bench/workloads_peer.hpp"

namespace {

template <class T>
struct EchoArguments {
  T value;
  BOOST_DESCRIBE_CLASS(EchoArguments, (), (value), (), ())
};

struct StreamArguments {
  int count = 0;
};
BOOST_DESCRIBE_STRUCT(StreamArguments, (), (count))

void save(const std::string& name, const std::string& request, const std::string& reply) {
  std::ofstream(name + ".request", std::ios::binary) << request;
  std::ofstream(name + ".reply", std::ios::binary) << reply;
}

template <class T>
std::string encoded(byname::Format format, const T& value) {
  byname::StringOutput bytes;
  byname::make_codec(format, byname::type_of<T>())->encode(&value, bytes).check();
  return bytes.take();
}

template <class Request, class Reply>
void save_ours(const std::string& name, const Request& request, const Reply& reply) {
  using byname::Format;
  save(name + ".byname", encoded(Format::protobuf, request), encoded(Format::protobuf, reply));
  save(name + ".json", encoded(Format::json, request), encoded(Format::json, reply));
}

template <class Message, class T>
std::string generated(const T& value) {
  Message message;
  work::to_peer(value, message);
  return message.SerializeAsString();
}

template <class Message, class T>
void save_echo(const std::string& name, const T& value) {
  save_ours(name, EchoArguments<T>{value}, value);
  save(name + ".peer", generated<Message>(value), generated<Message>(value));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::filesystem::current_path(argv[1]);

  const work::Add add{1200, 34};
  peer::AddReply sum;
  sum.set_result(add.a + add.b);
  save_ours("add", add, sum.result());
  save("add.peer", generated<peer::AddRequest>(add), sum.SerializeAsString());

  save_echo<peer::Scalars>("scalars", work::sample_scalars());
  save_echo<peer::Text>("text", work::sample_text());
  save_echo<peer::Order>("order", work::sample_order());
  save_echo<peer::Items>("items", work::sample_items());
  save_echo<peer::Counts>("counts", work::sample_counts());
  save_echo<peer::Doubles>("doubles", work::sample_doubles());
  save_echo<peer::Blob>("blob_100k", work::sample_blob(104'858));
  save_echo<peer::Blob>("blob_1m", work::sample_blob(1U << 20U));
  save_echo<peer::Blob>("blob_3m", work::sample_blob(3U << 20U));

  // A stream's reply file holds its last item.
  constexpr int stream_length = 10'000;
  peer::StreamRequest stream;
  stream.set_count(stream_length);
  const work::Item last = work::sample_item(stream_length - 1);
  save_ours("stream", StreamArguments{stream_length}, last);
  save("stream.peer", stream.SerializeAsString(), generated<peer::Item>(last));
}
