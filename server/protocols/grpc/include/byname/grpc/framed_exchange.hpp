#pragma once

#include <byname/grpc/call_terms.hpp>
#include <byname/http/message_reader.hpp>
#include <byname/http/reply_headers.hpp>

namespace byname::detail {

/// A call whose messages each follow a flag and a length, as in gRPC, gRPC-Web and Connect's
/// streams. Those differ in the response's head and in its end.
class FramedExchange : public Exchange, private CallObserver {
 public:
  ~FramedExchange() override;

  /// After a refusal, the response has yet to be made.
  Status open(const Request& request, const CallTerms& terms, Format format);

  void on_data(std::string_view bytes) override;
  void on_end() override;
  void on_sent(std::size_t bytes) final;
  void on_drain() final { call_->drain(); }
  bool reads_a_stream() const final { return client_streams_ && !reader_.inside_message(); }

 protected:
  FramedExchange(Responder& responder, const CallTerms& terms)
      : responder_(responder),
        keys_(terms.keys),
        came_compressed_(terms.came_compressed()),
        accepts_gzip_(terms.accepts_gzip) {}

  /// The content type, and whatever else every response of the protocol has.
  virtual void add_own_headers(ReplyHeaders& headers) const = 0;
  /// Sends the reply if there is one, and the end.
  virtual void finish(Outcome& outcome) = 0;
  /// The last step of bytes on their way out.
  virtual void spell(Buffer& /*bytes*/) const {}

  bool started() const { return started_; }
  bool client_streams() const { return client_streams_; }
  /// For a request that cannot be read.
  void fail(Status reason) { call_->fail(std::move(reason)); }
  bool has_ended() const { return call_ == nullptr; }

  /// The response's head, with the method's headers. It settles whether messages are compressed.
  void add_head(ReplyHeaders& head, const HeaderBlock& headers, bool compressing);
  void start(const HeaderBlock& headers, bool compressing);
  /// Compresses the messages that ask for it if gzip was announced, and unmarks them if not.
  void compress_marked(Buffer& messages) const;
  /// It starts the response if need be.
  void on_messages(const HeaderBlock& headers, Buffer messages) final;

  Responder& responder_;

 private:
  /// Null if it needs more.
  Result<Buffer*> read_message(std::string_view& bytes);
  void steer_request();
  void on_input_wanted() final { steer_request(); }
  void on_finish(Outcome& outcome) final;

  const CallTerms::Keys& keys_;
  MessageReader reader_;
  /// Null once the response has ended.
  Call* call_ = nullptr;
  std::size_t unsent_ = 0;
  std::size_t unsent_on_wire_ = 0;
  const bool came_compressed_;
  const bool accepts_gzip_;
  bool client_streams_ = false;
  bool started_ = false;
  bool sends_gzip_ = false;
};

}  // namespace byname::detail
