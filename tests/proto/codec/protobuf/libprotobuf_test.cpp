#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include "message_filler.hpp"
#include "support/random_value.hpp"
#include "support/type_zoo.hpp"
#include "support/wire_checks.hpp"

namespace reference_test {

/// Recursive through its conversion alone, as a library's JSON value is.
struct Document {
  std::variant<int, std::vector<Document>> content;
};

}  // namespace reference_test

template <>
struct byname::Convert<reference_test::Document> {
  using Wire = decltype(reference_test::Document::content);
  static Wire to_wire(const reference_test::Document& document) { return document.content; }
  static reference_test::Document from_wire(Wire wire) { return {std::move(wire)}; }
};

namespace byname::testing {
namespace {

std::string differences(const gpb::Message& a, const gpb::Message& b, double tolerance = 0) {
  gpb::util::DefaultFieldComparator fields;
  if (tolerance > 0) {
    fields.set_float_comparison(gpb::util::DefaultFieldComparator::APPROXIMATE);
    fields.SetDefaultFractionAndMargin(tolerance, 1e-44);
  }
  fields.set_treat_nan_as_equal(true);
  std::string report;
  {
    gpb::util::MessageDifferencer differencer;
    differencer.set_field_comparator(&fields);
    differencer.ReportDifferencesToString(&report);
    differencer.Compare(a, b);
  }
  return report;
}

gpb::Struct as_tree(const std::string& json) {
  gpb::Struct tree;
  EXPECT_EQ(gpb::util::JsonStringToMessage(json, &tree).ToString(), "OK") << json;
  return tree;
}

/// Both write the same JSON for `message`, which holds `value`, and each reads the other's.
void expect_json_agreement(const Codec& codec, const Box& value, Type layout,
                           const gpb::Message& message) {
  StringOutput output;
  ASSERT_EQ(outcome(codec.encode(value.address(), output)), "OK");
  const std::string ours = output.take();
  const std::unique_ptr<gpb::Message> parsed(message.New());
  ASSERT_EQ(gpb::util::JsonStringToMessage(ours, parsed.get()).ToString(), "OK") << ours;
  ASSERT_EQ(differences(message, *parsed), "") << ours;

  for (const bool schema_names_and_numbers : {false, true}) {
    gpb::util::JsonPrintOptions options;
    options.preserve_proto_field_names = options.always_print_enums_as_ints =
        schema_names_and_numbers;
    std::string theirs;
    ASSERT_EQ(gpb::util::MessageToJsonString(message, &theirs, options).ToString(), "OK");
    // libprotobuf gives a float more digits than it needs.
    if (!schema_names_and_numbers) {
      ASSERT_EQ(differences(as_tree(theirs), as_tree(ours), 1e-6), "");
    }
    Scratch scratch;
    Decoding decoding{scratch};
    const Box back(layout);
    ASSERT_EQ(outcome(codec.decode(theirs, back.address(), decoding)), "OK") << theirs;
    ASSERT_EQ(compare_values(layout, value.address(), back.address()), 0) << theirs;
  }
}

/// `layout` makes the values; it is `type` unless that is an overlay.
void expect_agreement(Type type, Type layout, RandomValues& random, int rounds) {
  SCOPED_TRACE(type.name());
  ASSERT_EQ(outcome(check_wire_type(type)), "OK");
  Reference reference(type);
  const auto codec = protobuf_codec(type);
  const auto json = make_codec(Format::protobuf_json, type);
  for (int round = 0; round < rounds; ++round) {
    const Box value = random.make(layout);
    const auto expected = reference.make();
    fill_message(type, value.address(), *expected);

    StringOutput ours;
    ASSERT_EQ(outcome(codec->encode(value.address(), ours)), "OK");
    const auto parsed = reference.make();
    ASSERT_TRUE(parsed->ParseFromString(std::string(ours.view())));
    ASSERT_EQ(differences(*expected, *parsed), "");
    const std::string theirs = expected->SerializeAsString();
    ASSERT_EQ(ours.size(), theirs.size());

    Scratch scratch;
    Decoding decoding{scratch};
    const Box back(layout);
    ASSERT_EQ(outcome(codec->decode(theirs, back.address(), decoding)), "OK");
    ASSERT_EQ(compare_values(layout, value.address(), back.address()), 0)
        << expected->DebugString();
    ASSERT_NO_FATAL_FAILURE(expect_json_agreement(*json, value, layout, *expected));
  }
}

TEST(Libprotobuf, AgreesOnRandomValuesOfEveryType) {
  RandomValues random(1);
  for (const Type type : zoo::all_types()) expect_agreement(type, type, random, 60);
}

TEST(Libprotobuf, AgreesOnATypeThatConvertsToItself) {
  RandomValues random(6);
  const Type type = type_of<reference_test::Document>();
  expect_agreement(type, type, random, 60);
  EXPECT_EQ(canonical_text(type), "variant(int32,list(^2))");
}

TEST(Libprotobuf, AgreesOnRandomRunTimeTypes) {
  RandomValues random(2);
  const std::vector<Type> leaves = zoo::all_types();
  for (int i = 0; i < 200; ++i) {
    const Type type = random.make_type(leaves, 4);
    expect_agreement(type, type, random, 5);
  }
}

TEST(Libprotobuf, AgreesOnRandomSignatures) {
  RandomValues random(3);
  const std::vector<Type> leaves = zoo::all_types();
  for (int i = 0; i < 150; ++i) {
    const Type frame = *struct_of("Frame", random.make_fields(leaves, 2));
    std::vector<Field> parameters(frame.fields().begin(), frame.fields().end());
    for (Field& parameter : parameters) {
      parameter.required = !is_label(parameter.type.wire().kind());
    }
    const auto request = overlay_struct("arguments", parameters);
    expect_agreement(Type(request.get()), frame, random, 5);
  }
}

TEST(Libprotobuf, AgreesOnWhatTwoMessagesInARowMergeInto) {
  RandomValues random(4);
  for (const Type type : zoo::all_types()) {
    Reference reference(type);
    const auto codec = protobuf_codec(type);
    for (int round = 0; round < 20; ++round) {
      StringOutput both;
      codec->encode(random.make(type).address(), both).check();
      codec->encode(random.make(type).address(), both).check();
      const auto merged = reference.make();
      ASSERT_TRUE(merged->ParseFromString(std::string(both.view())));
      const std::string canonical = merged->SerializeAsString();

      Scratch scratch;
      Decoding decoding{scratch};
      const Box ours(type);
      const Box theirs(type);
      const Status status = codec->decode(both.view(), ours.address(), decoding);
      // A merge can make an array too long, or mix the signs of a duration.
      ASSERT_EQ(outcome(status), outcome(codec->decode(canonical, theirs.address(), decoding)));
      if (!status.ok()) continue;
      ASSERT_EQ(compare_values(type, ours.address(), theirs.address()), 0) << type.name();
    }
  }
}

}  // namespace
}  // namespace byname::testing
