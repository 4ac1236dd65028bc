// Beast on one thread, giving a fixed reply to every request: HTTP/1.1 with no work behind it.
// usage: beast_server HOST:PORT REPLY

#include <utility>
// Asio 1.81 needs the header above first.
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
/// With the executor's own type, which spares Asio its type erasure.
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;
using Acceptor = asio::basic_socket_acceptor<tcp, asio::io_context::executor_type>;
using Reply = http::response<http::string_body>;

/// It owns itself, and goes when its peer does.
class Session {
 public:
  Session(Socket socket, const Reply& reply) : socket_(std::move(socket)), reply_(reply) {
    socket_.set_option(tcp::no_delay(true));
    buffer_.reserve(16 << 10);
  }

  void read() {
    request_.clear();
    request_.body().clear();
    http::async_read(socket_, buffer_, request_,
                     [this](auto error, std::size_t) { error ? delete this : write(); });
  }

 private:
  void write() {
    http::async_write(socket_, reply_,
                      [this](auto error, std::size_t) { error ? delete this : read(); });
  }

  Socket socket_;
  const Reply& reply_;
  boost::beast::flat_buffer buffer_;
  http::request<http::string_body> request_;
};

void accept(Acceptor& acceptor, const Reply& reply) {
  acceptor.async_accept([&](boost::system::error_code error, Socket socket) {
    if (!error) (new Session(std::move(socket), reply))->read();
    accept(acceptor, reply);
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string address = argv[1];
  const std::size_t colon = address.rfind(':');
  Reply reply(http::status::ok, 11, argv[2]);
  reply.set(http::field::content_type, "application/json");
  reply.prepare_payload();

  asio::io_context context(BOOST_ASIO_CONCURRENCY_HINT_UNSAFE);
  Acceptor acceptor(context, {asio::ip::make_address(address.substr(0, colon)),
                              static_cast<std::uint16_t>(std::stoi(address.substr(colon + 1)))});
  accept(acceptor, reply);
  context.run();
}
