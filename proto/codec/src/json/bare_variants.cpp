#include "json/bare_variants.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <byname/codec/json/character.hpp>
#include <byname/codec/json/shapes.hpp>
#include <byname/reflection/value.hpp>

#include "json/decimal.hpp"
#include "json/footprints.hpp"
#include "json/reader.hpp"
#include "json/scalar_text.hpp"

namespace byname::json {
namespace {

/// What starting a reading costs, in bytes read.
constexpr std::size_t trial_overhead = 128;
constexpr std::size_t longest_shown_reason = 200;

bool may_be(Type declared, const Glimpse& value) {
  const Type type = declared.wire();
  const char lead = value.token.front();
  const bool is_number = lead == '-' || (lead >= '0' && lead <= '9');
  switch (type.kind()) {
    case Kind::none: return lead == 'n';
    case Kind::boolean: return lead == 't' || lead == 'f' || lead == '"';
    case Kind::string:
    case Kind::bytes:
    case Kind::timestamp:
    case Kind::duration: return lead == '"';
    case Kind::structure:
      return lead == '{' && (!value.first_key || find_by_any_name(type, *value.first_key));
    case Kind::tuple:
    case Kind::list: return lead == '[';
    case Kind::map: return lead == (has_text_keys(type) ? '{' : '[');
    case Kind::optional:
      return lead == 'n' || (wraps_value(type) ? lead == '[' : may_be(type.element(), value));
    case Kind::variant: return false;
    case Kind::array:
      return lead == '[' || (type.data().shape.empty() && may_be(type.element(), value));
    case Kind::json: return true;
    default: return is_number || lead == '"' || (lead == '[' && type.data().is_flags);
  }
}

template <class Float>
bool rounds_as(Kind kind, std::string_view integer) {
  const std::optional<Decimal> number = Decimal::parse(integer);
  Float held = 0;
  return number && number->store(kind, &held) && fmt::format("{:.0f}", held) != integer;
}

/// One alternative's reading of the text.
struct Fit {
  const Field* alternative;
  Box value;
  bool is_loose;
  std::size_t value_bytes;
};

class Trial {
 public:
  Trial(const Choice& choice, const Footprints& footprints, Decoding& decoding, Trials& trials)
      : choice_(choice),
        footprints_(footprints),
        decoding_(decoding),
        trials_(trials),
        was_loose_(trials.is_loose),
        had_rounded_(trials.has_rounded) {}

  Status run(void* value) {
    Status as_tagged;
    if (choice_.may_be_tagged) {
      as_tagged = read(choice_.variant, value, decoding_.refuse_unknown);
      if (as_tagged.ok()) return accept(trials_.is_loose, used_);
      if (as_tagged.code() == Code::resource_exhausted) return as_tagged;
    }
    for (const Field* alternative : choice_.candidates) {
      if (Status status = try_bare(*alternative); !status.ok()) return status;
    }
    if (!std::ranges::all_of(fits_, &Fit::is_loose)) {
      std::erase_if(fits_, [](const Fit& fit) { return fit.is_loose; });
    }
    if (fits_.size() == 1) return take(fits_.front(), value);
    if (!fits_.empty()) return ambiguity();
    if (!as_tagged.ok()) return as_tagged;
    return {Code::invalid_argument, fmt::format("no alternative of {} fits: {}",
                                                choice_.variant.name(), fmt::join(reasons_, "; "))};
  }

 private:
  Status read(Type type, void* value, bool refuse_unknown) {
    Decoding own{decoding_.scratch, refuse_unknown, decoding_.max_value_bytes,
                 decoding_.value_bytes, decoding_.collisions};
    trials_.is_loose = trials_.has_rounded = false;
    trials_.work += choice_.text.size() + trial_overhead;
    if (trials_.work > decoding_.max_value_bytes) {
      return {Code::resource_exhausted,
              "it takes too long to find which alternatives these bare values are; name them"};
    }
    Status status = decode_on_trial(type, footprints_, choice_.text, value, own, trials_);
    used_ = own.value_bytes - decoding_.value_bytes;
    trials_.work += used_;
    decoding_.collisions = own.collisions;
    return status;
  }

  /// A key that was skipped would let any object fit any struct, so none is.
  Status try_bare(const Field& alternative) {
    Box held(alternative.wire_type);
    Status status = read(alternative.wire_type, held.address(), /*refuse_unknown=*/true);
    if (status.code() == Code::resource_exhausted) return status;
    if (status.ok() && trials_.has_rounded) {
      reasons_.push_back(fmt::format("as {}, an integer would be rounded", alternative.name));
    } else if (status.ok()) {
      fits_.push_back({&alternative, std::move(held), trials_.is_loose, used_});
    } else if (status.message().size() <= longest_shown_reason) {
      reasons_.push_back(fmt::format("as {}, {}", alternative.name, status.message()));
    } else {
      reasons_.push_back("not " + alternative.name);
    }
    return {};
  }

  Status take(const Fit& fit, void* value) {
    const Type type = fit.alternative->wire_type;
    void* held = choice_.variant.access<VariantAccess>().emplace(
        value, fit.alternative - choice_.variant.fields().data());
    if (type.data().move != nullptr) {
      type.data().move(type.data(), held, fit.value.address());
    } else if (Status status = read(type, held, /*refuse_unknown=*/true); !status.ok()) {
      return status;
    }
    return accept(fit.is_loose, fit.value_bytes + footprints_.of(type).initial);
  }

  Status accept(bool is_loose, std::size_t value_bytes) {
    trials_.is_loose = was_loose_ || is_loose;
    trials_.has_rounded = had_rounded_;
    decoding_.value_bytes += value_bytes;
    return {};
  }

  Status ambiguity() const {
    std::vector<std::string_view> names;
    for (const Fit& fit : fits_) names.emplace_back(fit.alternative->name);
    return {Code::invalid_argument,
            fmt::format(R"(the value fits {}; name one, as in {{"{}": ...}})",
                        fmt::join(names, " and "), names.front())};
  }

  const Choice& choice_;
  const Footprints& footprints_;
  Decoding& decoding_;
  Trials& trials_;
  bool was_loose_;
  bool had_rounded_;
  /// The heap that the last reading took.
  std::size_t used_ = 0;
  std::vector<Fit> fits_;
  std::vector<std::string> reasons_;
};

}  // namespace

Glimpse glimpse_of(Item& item) {
  Glimpse glimpse{Document::token(item), std::nullopt};
  // A token reaches to the next one, and the parser has checked that each string is closed.
  const std::string_view spaced = item.raw_json_token();
  const char* next = spaced.data() + spaced.size();
  if (spaced.front() != '{' || *next != '"') return glimpse;
  const char* end = ++next;
  while (*end != '"' && *end != '\\') ++end;
  if (*end == '"') glimpse.first_key.emplace(next, end);
  return glimpse;
}

Alternatives candidates_for(Type variant, const Glimpse& value) {
  Alternatives found;
  for (const Field& alternative : variant.fields()) {
    if (may_be(alternative.wire_type, value)) found.push_back(&alternative);
  }
  return found;
}

const Field* sure_fit(const Alternatives& candidates, std::string_view token) {
  const Field* only = nullptr;
  for (const Field* candidate : candidates) {
    const Type type = candidate->wire_type;
    if (type.kind() == Kind::json) continue;
    if (type.kind() == Kind::none || type.kind() > Kind::enumeration) return nullptr;
    if (is_plain(type, token) && std::exchange(only, candidate) != nullptr) return nullptr;
  }
  if (only == nullptr || only->wire_type.kind() == Kind::string) return only;
  std::uint64_t room = 0;
  return token.front() != '"' && store_scalar_text(only->wire_type, token, &room) ? only : nullptr;
}

bool has_distinct_tags(Type variant) {
  return std::ranges::all_of(variant.fields(), [variant](const Field& alternative) {
    return candidates_for(variant, {"{", alternative.name}).empty();
  });
}

bool is_plain(Type type, std::string_view token) {
  const Kind kind = type.kind();
  if (token.front() == '"') {
    return kind == Kind::string || kind == Kind::enumeration || kind == Kind::timestamp ||
           kind == Kind::duration || is_character(type);
  }
  if (is_float(kind)) return !is_written_as_integer(token);
  if (is_integer(kind)) return is_written_as_integer(token) && !is_character(type);
  return kind == Kind::boolean || (type.data().is_flags && token.front() == '[');
}

bool is_rounded(Kind kind, std::string_view token) {
  if (!is_float(kind) || !is_written_as_integer(token)) return false;
  if (token.front() == '"') token = token.substr(1, token.size() - 2);
  return kind == Kind::float64 ? rounds_as<double>(kind, token) : rounds_as<float>(kind, token);
}

Status decode_by_trial(const Choice& choice, const Footprints& footprints, void* value,
                       Decoding& decoding, Trials& trials) {
  return Trial(choice, footprints, decoding, trials).run(value);
}

}  // namespace byname::json
