#include "objects/pipe_function.hpp"

#include <byname/call/call.hpp>
#include <byname/call/objects/object_sender.hpp>

namespace byname::detail {

struct PipeFunction::Codecs {
  std::unique_ptr<const Codec> arguments;
  std::unique_ptr<const Codec> result;
  bool sends_objects = false;
  CallerLink::Taking taking{};
};

class PipeFunction::Sender final : public ObjectSender {
 public:
  explicit Sender(const PipeFunction& function)
      : ObjectSender(*function.table_, function.codecs_.taking, nullptr) {
    if (!function.codecs_.sends_objects) return;
    const Binding& binding = *function.binding_;
    lineage_.account = &table_.reserve(function.caller_ ? &*function.caller_ : nullptr,
                                       function.peer_, std::nullopt);
    lineage_.pipe = function.pipe_.get();
    lineage_.roles = binding.method.roles;
    lineage_.maker = keep_using(function.receiver_ ? table_.begin_use(*function.receiver_)
                                                   : table_.begin_use(binding.service));
    // What it would send may point into that object.
    if (lineage_.maker == nullptr) {
      throw Error(
          Code::failed_precondition,
          "the callback can send no more objects, as the one that it was given to has gone");
    }
  }

  // Arguments are only encoded.
  std::shared_ptr<void> receive(std::string_view /*reference*/, WantedObject /*wanted*/) override {
    throw Error(Code::internal, "a callback cannot return an object");
  }
  std::shared_ptr<RemoteFunction> function(std::uint64_t /*id*/,
                                           const CallbackType& /*type*/) override {
    throw Error(Code::internal, "a callback cannot return a callback");
  }
};

const PipeFunction::Codecs& PipeFunction::codecs_for(const CallbackType& type, Format format) {
  static std::mutex mutex;
  // As lasting as the types are.
  static auto& all = *new std::map<std::pair<const CallbackType*, Format>, Codecs>();
  const std::lock_guard lock(mutex);
  Codecs& codecs = all[{&type, format}];
  if (!codecs.result) {
    codecs = {make_codec(format, type.arguments), make_codec(format, type.result),
              !classes_within(type.arguments).empty(), *taking_for(type.arguments, true, false)};
  }
  return codecs;
}

PipeFunction::PipeFunction(const Call& call, std::shared_ptr<const LentCallback> lent,
                           std::shared_ptr<PipeObjects> pipe, const CallbackType& type)
    : lent_(std::move(lent)),
      format_(call.format()),
      codecs_(codecs_for(type, format_)),
      max_value_bytes_(value_growth_limit * call.lane().options().max_message_bytes),
      table_(call.lane().pipeline().objects().shared_from_this()),
      pipe_(std::move(pipe)) {
  if (!codecs_.sends_objects) return;
  binding_ = call.route().binding;
  if (const Caller* caller = call.permit().caller()) caller_ = *caller;
  peer_ = call.origin()->peer->address;
}

void PipeFunction::call(const void* arguments, void* result) {
  CallbackLine& line = *lent_->line;
  line.check_open();
  CallbackLine::Message message{lent_->id, 0, format_, {}};
  Sender sender(*this);
  {
    const CallerLink::Scope scope(&sender);
    codecs_.arguments->encode(arguments, message.arguments).check();
  }
  if (result == nullptr) {
    line.tell(std::move(message));
    sender.take_made();
    return;
  }
  const auto answered = line.ask(std::move(message), [&sender] { sender.take_made(); });
  Scratch scratch;
  Decoding decoding{scratch, false, max_value_bytes_};
  if (Status s = codecs_.result->decode(answered->result(), result, decoding); !s.ok()) {
    throw Error(Code::invalid_argument, "the callback's result: " + std::string(s.message()));
  }
}

}  // namespace byname::detail
