#include <fmt/format.h>

#include <byname/client/remote.hpp>

#include "client_session.hpp"
#include "item_stream.hpp"
#include "settings.hpp"

// What a caller's thread does to a call before that is sent.

namespace byname::detail::remote {
namespace {

Error null_remote() { return {Code::invalid_argument, "the Remote is null"}; }

/// The reference as the first of the arguments in JSON, which are an object or an array.
std::string json_with_self(std::string_view text, std::string_view reference) {
  text = trimmed(text);
  if (!text.starts_with('{') && !text.starts_with('[')) {
    throw Error(Code::invalid_argument, "the arguments in JSON are an object or an array");
  }
  const std::string_view rest = trimmed(text.substr(1));
  return fmt::format("{}\"{}\"{}{}", text.starts_with('{') ? "{\"self\":" : "[", reference,
                     rest.starts_with('}') || rest.starts_with(']') ? "" : ",", rest);
}

/// A call's name and arguments as the server knows them: on an object, with its class and `self`.
class WholeCall {
 public:
  WholeCall(const HeldReference* receiver, std::string_view name, Form form, Arguments given,
            Type reply)
      : own_name(name), name(name), form(form), arguments(given), reply(reply) {
    if (receiver == nullptr) return;
    const std::string* const class_name = receiver->class_name;
    is_named = class_name != nullptr;
    if (is_named && !name.empty()) {
      name_.append(*class_name);
      name_.push_back('.');
      name_.append(name);
      this->name = {name_.data(), name_.size()};
    }
    if (form != Form::writes_stream) add_self(receiver->reference);
  }
  WholeCall(const WholeCall&) = delete;
  WholeCall& operator=(const WholeCall&) = delete;

  Usage usage() const { return {form, arguments, reply}; }

  std::string_view own_name;
  std::string_view name;
  /// False while the receiver's class is unknown.
  bool is_named = true;
  Form form;
  Arguments arguments;
  Type reply;

 private:
  void add_self(const std::string& reference) {
    const bool gives_json = arguments.size() == 1 && arguments[0].type() == type_of<Json>();
    if (gives_json || (arguments.empty() && reply == type_of<Json>())) {
      const bool has_text = gives_json && arguments[0].has_value();
      json_.text = json_with_self(
          has_text ? std::string_view(as<Json>(arguments[0].address()).text) : "{}", reference);
      all_.push_back(Argument::of(json_));
    } else {
      all_.push_back(Argument::of(reference));
      all_.insert(all_.end(), arguments.begin(), arguments.end());
    }
    arguments = {all_.data(), all_.size()};
  }

  fmt::basic_memory_buffer<char, 128> name_;
  boost::container::small_vector<Argument, 6> all_;
  Json json_;
};

/// An object outlives the call that made it, so that call's deadline and stop token are not its.
std::shared_ptr<const CallOptions> options_for_objects(std::shared_ptr<const CallOptions> options) {
  if (!options || (!options->deadline && !options->stop.stop_possible())) return options;
  return std::make_shared<const CallOptions>(
      CallOptions{.timeout = options->timeout, .metadata = options->metadata});
}

void attach_receiver(PendingCall& call, const std::shared_ptr<HeldReference>& receiver) {
  if (!receiver) return;
  attach(call).has_receiver = true;
  call.attachments->objects.push_back(receiver);
}

void attach_callbacks(PendingCall& call, Arguments arguments) {
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    std::shared_ptr<AnyCallback> function = arguments[position].copy_callback();
    if (!function) continue;
    Attachments& attachments = attach(call);
    attachments.functions.push_back({position, std::move(function)});
    if (!attachments.group) attachments.group = CallDesk::make_group();
  }
}

/// Waits for the server to say what the method is. `like` gives the options and the deadline.
std::shared_ptr<Target> look_up(const Endpoint& endpoint, const WholeCall& whole,
                                const EncodedRequest& like, bool cached) {
  ClientSession& session = endpoint.session();
  const auto question = std::make_shared<PendingCall>();
  question->options = like.options;
  question->deadline = like.deadline;
  question->blocking = true;
  attach_receiver(*question, endpoint.object());
  if (session.may_go_alone(*question)) {
    v1::MethodInfo method = session.connection().resolve({std::string(whole.name)}, like).method;
    return cached ? session.methods().add(whole.name, std::move(method), whole.usage())
                  : own_target(std::move(method), whole.usage());
  }
  attach(*question).unbound = std::make_unique<Unbound>(
      Unbound{std::string(whole.own_name), whole.usage(), cached, /*only_resolves=*/true});
  session.send(question);
  question->status.check();
  return question->target;
}

/// Leaves the resolving to the batcher, unless an argument cannot be kept until then.
bool leave_unbound(PendingCall& call, const WholeCall& whole, const ClientSession& session) {
  const bool writes = whole.form == Form::writes_stream;
  Attachments& attachments = attach(call);
  auto copies =
      writes ? nullptr : ArgumentCopies::of(whole.arguments, attachments.objects, session);
  if (!writes && !copies) return false;
  attachments.unbound = std::make_unique<Unbound>(
      Unbound{std::string(whole.own_name), whole.usage(), !writes, false, std::move(copies)});
  return true;
}

}  // namespace

void Endpoint::promise_object(PendingCall& call) const {
  if (!session_) return;
  auto object = std::make_shared<HeldReference>(session_->new_reference(), nullptr);
  object->pending = true;
  attach(call).promised = object;
  as<Remote>(call.result) =
      Remote(Endpoint(session_, options_for_objects(options_), std::move(object)));
}

std::shared_ptr<PendingCall> Endpoint::share_promise(std::shared_ptr<PendingCall> call) {
  PendingCall* const shared = call.get();
  return {shared, [kept = std::move(call)](PendingCall* abandoned) mutable {
            if (!abandoned->has_then()) as<Remote>(abandoned->result).reset();
            kept.reset();
          }};
}

bool Endpoint::prepare(PendingCall& call, Callee callee, Form form, Arguments given,
                       Type reply) const {
  try {
    if (!session_) throw null_remote();
    apply_options(call);
    const WholeCall whole(object_.get(), callee.name, form, given, reply);
    if (session_->has_interceptors()) {
      session_->intercept(callee.target ? callee.target->binding()->name() : whole.name, call);
    }
    if (options_ && options_->stop.stop_requested()) cause_of_stop(call).check();
    attach_receiver(call, object_);
    attach_callbacks(call, whole.arguments);
    // A stream that the caller writes cannot be sent again, so it starts from a fresh id.
    const bool cached = form != Form::writes_stream;
    call.target = std::move(callee.target);
    if (!call.target && cached && whole.is_named) {
      call.target = session_->methods().find(whole.name, [&](const Usage& usage) {
        return usage.matches(form, whole.arguments, reply);
      });
    }
    if (call.target || call.blocking || !leave_unbound(call, whole, *session_)) {
      if (!call.target) call.target = look_up(*this, whole, call, cached);
      encode_call(call, whole.arguments, session_.get());
    }
    if (call.attachments) call.attachments->inherited = options_for_objects(options_);
    return true;
  } catch (const Error& error) {
    call.status = error;
    break_promise(call, callee.name);
    call.attachments.reset();
    call.finish(error);
    return false;
  } catch (...) {
    call.report({Code::unknown, "the call was not made, as an exception was thrown"});
    throw;
  }
}

void Endpoint::send(const std::shared_ptr<PendingCall>& call, Callee callee, ArgumentList arguments,
                    Type reply) const {
  if (prepare(*call, std::move(callee), Form::unary, arguments, reply)) session_->send(call);
}

std::shared_ptr<Target> Endpoint::resolve(std::string_view name, ArgumentList arguments,
                                          Type reply) const {
  if (!session_) throw null_remote();
  const WholeCall whole(object_.get(), name, Form::unary, arguments, reply);
  return look_up(*this, whole, request(), /*cached=*/false);
}

std::unique_ptr<ItemStream> Endpoint::stream(std::string_view name, Form form,
                                             ArgumentList arguments, Type reply) const {
  auto call = std::make_shared<PendingCall>();
  call->blocking = true;
  if (!prepare(*call, {name}, form, arguments, reply)) call->status.check();
  return open_item_stream(session_, std::move(call));
}

std::unique_ptr<AsyncItemStream> Endpoint::stream_async(std::string_view name, Form form,
                                                        ArgumentList arguments, Type reply) const {
  auto call = std::make_shared<PendingCall>();
  prepare(*call, {name}, form, arguments, reply);
  return open_async_item_stream(session_, std::move(call));
}

}  // namespace byname::detail::remote
