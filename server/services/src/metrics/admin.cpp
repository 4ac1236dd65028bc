#include <byname/services/metrics/admin.hpp>
#include <byname/services/metrics/metrics.hpp>

namespace byname::detail {
namespace {

/// Makes the text on a worker, so that no probe waits for it, and then answers from the lane. It
/// deletes itself.
class Scrape final : public Task, public Guest {
 public:
  /// Null once the asker has gone. Only the lane changes it.
  using Asker = std::shared_ptr<std::atomic<Responder*>>;

  Scrape(Lane& lane, Asker asker) : lane_(lane), asker_(std::move(asker)) { lane.admit(*this); }

  void run() override {
    if (!std::exchange(made_, true)) return make_text();
    const std::unique_ptr<Scrape> self(this);
    Responder* responder = *asker_;
    if (responder == nullptr) return;
    if (text_.empty()) return respond_with_text(*responder, 503, "out of memory");
    static constexpr std::array<Header, 1> format{
        {{"content-type", "text/plain; version=0.0.4; charset=utf-8"}}};
    responder->respond(200, format, Buffer(text_));
  }

 private:
  void make_text() {
    try {
      if (*asker_ != nullptr) text_ = metrics_text();
    } catch (const std::bad_alloc&) {
      text_.clear();
    }
    lane_.loop().post(*this);
  }

  Lane& lane_;
  Asker asker_;
  std::string text_;
  bool made_ = false;
};

class ScrapeExchange final : public Exchange {
 public:
  ScrapeExchange(const Request& request, Responder& responder)
      : asker_(std::make_shared<std::atomic<Responder*>>(&responder)) {
    request.lane.pipeline().own_workers()->submit(*new Scrape(request.lane, asker_));
  }
  ~ScrapeExchange() override { *asker_ = nullptr; }

 private:
  Scrape::Asker asker_;
};

std::unique_ptr<Exchange> serve_admin(const Request& request, Responder& responder) {
  const std::string_view path = request.path_alone();
  if (request.method != "GET" && request.method != "HEAD") {
    static constexpr std::array<Header, 1> allow{{{"allow", "GET, HEAD"}}};
    responder.respond(405, allow, {});
  } else if (path == "/metrics") {
    return std::make_unique<ScrapeExchange>(request, responder);
  } else if (path == "/healthz" || (path == "/readyz" && request.lane.pipeline().ready())) {
    respond_with_text(responder, 200, "ok");
  } else if (path == "/readyz") {
    respond_with_text(responder, 503, "draining");
  } else {
    respond_with_text(responder, 404, "not found; this port has /metrics, /healthz and /readyz");
  }
  return nullptr;
}

}  // namespace

const HttpRoute admin_route{[](const Request&) { return true; }, &serve_admin};

}  // namespace byname::detail
