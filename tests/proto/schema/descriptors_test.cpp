#include <byname/schema/dispatcher.hpp>
#include <filesystem>
#include <fstream>

#include "support/protobuf_reference.hpp"
#include "support/random_value.hpp"
#include "support/type_zoo.hpp"
#include "support/wire_checks.hpp"

namespace a {
struct Id {
  int value;
};
BOOST_DESCRIBE_STRUCT(Id, (), (value))
}  // namespace a

namespace b {
struct Id {
  std::string value;
};
BOOST_DESCRIBE_STRUCT(Id, (), (value))
}  // namespace b

namespace shop {

template <class T>
struct Page {
  std::vector<T> rows;
  BOOST_DESCRIBE_CLASS(Page, (), (rows), (), ())
};

struct Event {
  std::chrono::system_clock::time_point at;
  std::chrono::seconds took{30};
};
BOOST_DESCRIBE_STRUCT(Event, (), (at, took))

enum class Awkward { reserved = 1, option, Enum, enum_a, a, unspecified };
BOOST_DESCRIBE_ENUM(Awkward, reserved, option, Enum, enum_a, a, unspecified)

struct String {};
BOOST_DESCRIBE_STRUCT(String, (), ())

}  // namespace shop

namespace byname::testing {
namespace {

using ::testing::HasSubstr;

Type named_struct(const std::string& name, const std::vector<FieldSpec>& fields = {}) {
  return *struct_of(name, fields);
}

/// Builds signatures, and keeps their requests alive.
class Schema {
 public:
  Signature& add(const std::string& name, std::vector<Field> parameters, Type reply) {
    const Type request(requests_.emplace_back(overlay_struct("f", std::move(parameters))).get());
    const std::size_t dot = name.rfind('.');
    return methods_.emplace_back(
        Signature{name.substr(0, dot), name.substr(dot + 1), "", request, reply});
  }
  Signature& add(const std::string& name, Type reply) { return add(name, {}, reply); }

  std::unique_ptr<Descriptors> describe(bool reversed = false) const {
    std::map<std::string, ServiceSchema> by_name;
    for (const Signature& method : methods_) by_name[method.service].methods.push_back(&method);
    std::vector<ServiceSchema> services;
    for (auto& [name, service] : by_name) {
      if (reversed) std::ranges::reverse(service.methods);
      services.push_back({name, "About " + name + '.', service.methods});
    }
    if (reversed) std::ranges::reverse(services);
    return std::make_unique<Descriptors>(services);
  }

  std::vector<std::string> files(const std::string& symbol) const {
    return describe()->files_for_symbol(symbol);
  }

 private:
  std::vector<std::shared_ptr<const TypeData>> requests_;
  std::deque<Signature> methods_;
};

Field parameter(const std::string& name, Type type) {
  FieldOptions options;
  options.name = name;
  return options.make_field(type);
}

std::string source_of(const gpb::FileDescriptor& file) {
  gpb::DebugStringOptions options;
  options.include_comments = true;
  return file.DebugStringWithOptions(options);
}

/// Compiles the .proto files under a folder. The set is empty if protoc refuses them.
gpb::FileDescriptorSet run_protoc(const std::string& root, const std::string& files) {
  const std::string command =
      "cd '" + root + "' && " BYNAME_PROTOC " -I. --descriptor_set_out=/dev/stdout " + files;
  FILE* output = popen(command.c_str(), "r");
  gpb::FileDescriptorSet compiled;
  EXPECT_TRUE(compiled.ParseFromFileDescriptor(fileno(output)));
  pclose(output);
  return compiled;
}

bool passes_protoc(const Reference& reference) {
  std::string root = ::testing::TempDir() + "byname-XXXXXX";
  if (mkdtemp(root.data()) == nullptr) return false;
  std::string files;
  for (const auto& [name, proto] : reference.protos()) {
    const std::filesystem::path path = std::filesystem::path(root) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << source_of(*reference.pool().FindFileByName(name));
    files += ' ' + name;
  }
  const bool passed =
      std::cmp_equal(run_protoc(root, files).file_size(), reference.protos().size());
  std::filesystem::remove_all(root);
  return passed;
}

std::string reply_name(const Reference& reference, const std::string& method) {
  return std::string(reference.pool().FindMethodByName(method)->output_type()->full_name());
}

TEST(Descriptors, EveryTypeAndRandomSignaturesPassProtoc) {
  Schema schema;
  RandomValues random(5);
  const std::vector<Type> types = zoo::all_types();
  for (int i = 0; const Type type : types) {
    const Type frame = named_struct("Frame", random.make_fields(types, 3));
    schema.add("zoo.Keeper.m" + std::to_string(i++), {frame.fields().begin(), frame.fields().end()},
               type);
  }
  EXPECT_TRUE(passes_protoc(Reference(schema.files("zoo.Keeper"))));
}

TEST(Descriptors, ServiceReadsAsAHandWrittenFileWould) {
  Schema schema;
  std::vector parameters{parameter("sku", type_of<std::string>()),
                         parameter("count", type_of<std::int64_t>())};
  parameters[0].required = true;
  parameters[0].doc = "What to add.";
  parameters[1].default_value = std::make_shared<std::int64_t>(1);
  schema.add("shop.Inventory.restock", parameters, type_of<std::int64_t>()).doc = "Adds\nstock.";
  schema.add("shop.Inventory.watch_all", type_of<zoo::Item>()).server_streams = true;
  const Reference reference(schema.files("shop.Inventory"));
  const std::string source = source_of(*reference.pool().FindFileByName("shop/Inventory.proto"));
  for (const char* part :
       {"import \"zoo/Item.proto\";", "package shop;",
        "// What to add.\n  // Required.\n  optional string sku = 236794 [json_name = \"sku\"];",
        "// Default: 1\n  optional int64 count = ", "optional int64 result = 1 ",
        "// About shop.Inventory.\nservice Inventory {\n  // Adds\n  // stock.\n  rpc restock(",
        "rpc restock(.shop.InventoryRestockRequest) returns (.shop.InventoryRestockResponse);",
        "rpc watch_all(.shop.InventoryWatchAllRequest) returns (stream .zoo.Item);"}) {
    EXPECT_THAT(source, HasSubstr(part));
  }
}

TEST(Descriptors, CommentsShowInitialValuesAndFlags) {
  const Reference reference(type_of<zoo::Scalars>());
  const std::string source = source_of(*reference.pool().FindFileByName("zoo/Scalars.proto"));
  EXPECT_THAT(source, HasSubstr("// Default: \"green\"\n  optional .zoo.Color.Enum color"));
  EXPECT_THAT(source, HasSubstr("Flags: read = 1, write = 2, own = 9223372036854775808"));
}

TEST(Descriptors, AnyDocStaysAComment) {
  Schema schema;
  schema.add("a.B.c", type_of<void>()).doc = std::string("x\0*/\r\n} \xff\n", 10);
  EXPECT_TRUE(passes_protoc(Reference(schema.files("a.B"))));
}

TEST(Descriptors, ServicesShareAStructAndOneRequestBringsEveryImport) {
  Schema schema;
  schema.add("one.Log.last", type_of<shop::Event>());
  schema.add("Audit.first", type_of<shop::Event>());
  for (const std::string method : {"one.Log.last", "Audit.first"}) {
    const Reference reference(schema.files(method));
    EXPECT_EQ(reply_name(reference, method), "shop.Event");
    EXPECT_EQ(reference.protos().size(), 4U);
    EXPECT_TRUE(reference.protos().contains("google/protobuf/timestamp.proto"));
  }
}

TEST(Descriptors, FindsEverySortOfSymbolAndFile) {
  Schema schema;
  schema.add("Paint.mix", type_of<std::map<std::string, zoo::Color>>());
  const auto descriptors = schema.describe();
  const std::vector<std::string> color = descriptors->files_for_name("zoo/Color.proto");
  EXPECT_EQ(color.size(), 1U);
  for (const char* symbol : {"zoo.Color", ".zoo.Color.Enum", "zoo.Color.blue"}) {
    EXPECT_EQ(descriptors->files_for_symbol(symbol), color);
  }
  for (const char* symbol :
       {"Paint.mix", "PaintMixResponse.result", "PaintMixResponse.ResultEntry"}) {
    EXPECT_EQ(descriptors->files_for_symbol(symbol), descriptors->files_for_name("Paint.proto"));
  }
  EXPECT_TRUE(descriptors->files_for_symbol("zoo").empty());
  EXPECT_TRUE(descriptors->files_for_name("nothing.proto").empty());
}

TEST(Descriptors, ClashingTypesGetDistinctNamesInAnyOrder) {
  const std::vector<std::pair<Type, std::string>> cases{
      {type_of<a::Id>(), "a.Id"},
      {type_of<b::Id>(), "b.Id"},
      {type_of<shop::Page<a::Id>>(), "shop.Page_a_Id"},
      {type_of<shop::Page<b::Id>>(), "shop.Page_b_Id"},
      {type_of<zoo::Pinned>(), "legacy.v1.Record"},
      {named_struct("legacy::v1::Record"), "legacy.v1.Record_2"},
      {named_struct("shop::StoreM0Request"), "shop.StoreM0Request"},
      {named_struct("shop::Store"), "shop.Store_2"},
      {named_struct("shop::store"), "shop.store"},
      {named_struct("shop::store::Line"), "shop.store_Line"},
      {named_struct("shop::Order::Line"), "shop.Order_Line"},
      {named_struct("shop"), "shop_2"},
      {named_struct("google.protobuf.Duration"), "google.protobuf.Duration_2"},
      {named_struct("3 little ../pigs"), "Type3_little_pigs"},
      {named_struct("Twin", {{"b", type_of<int>()}}), "Twin_2"},
      {named_struct("Twin", {{"a", type_of<int>()}}), "Twin"}};
  Schema schema;
  const auto method = [](std::size_t i) { return "shop.Store.m" + std::to_string(i); };
  for (std::size_t i = 0; i < cases.size(); ++i) schema.add(method(i), cases[i].first);
  schema.add("shop.Store.m_1", type_of<void>());
  schema.add("shop.Other.m", cases.back().first);
  const Reference reference(schema.files("shop.Store"));
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(reply_name(reference, method(i)), cases[i].second);
  }
  EXPECT_TRUE(passes_protoc(reference));
  EXPECT_EQ(schema.describe(true)->files_for_symbol("shop.Store"), schema.files("shop.Store"));
}

TEST(Descriptors, ClashesWithinAMessageOrEnumPassProtoc) {
  using Map = std::map<int, std::pair<int, int>>;
  const Type type = named_struct(
      "message", {{"tags", type_of<Map>()},
                  {"TagsEntry", type_of<int>()},
                  {"TagsTuple", type_of<int>()},
                  {"_1", type_of<Map>()},
                  {"_", type_of<Map>()},
                  {"option", type_of<shop::Awkward>()},
                  {"either", type_of<std::variant<std::string, shop::String, a::Id, b::Id>>()}});
  ASSERT_EQ(outcome(check_wire_type(type)), "OK");
  EXPECT_TRUE(passes_protoc(Reference(type)));
}

TEST(Descriptors, TypesThatReferToEachOtherShareAFile) {
  const Reference reference(type_of<zoo::Question>());
  EXPECT_EQ(reference.pool().FindMessageTypeByName("zoo.Question")->file()->name(),
            "zoo/Answer.proto");
}

TEST(Descriptors, DescribesTenThousandMethods) {
  Schema schema;
  for (int i = 0; i < 10'000; ++i) {
    schema.add("big.S" + std::to_string(i % 2 == 0 ? 0 : i) + ".m" + std::to_string(i),
               {parameter("item", type_of<zoo::Item>())}, type_of<int>());
  }
  const auto descriptors = schema.describe();
  EXPECT_EQ(reply_name(Reference(descriptors->files_for_symbol("big.S9999")), "big.S9999.m9999"),
            "big.S9999M9999Response");
  EXPECT_EQ(descriptors->files_for_symbol("big.S0.m9998").size(), 2U);
}

/// What a declaration says about the wire.
std::vector<std::string> wire_fields(const gpb::Descriptor& message) {
  std::vector<std::string> fields;
  for (int i = 0; i < message.field_count(); ++i) {
    gpb::FieldDescriptorProto field;
    message.field(i)->CopyTo(&field);
    field.clear_json_name();
    fields.push_back(field.ShortDebugString());
  }
  return fields;
}

TEST(Descriptors, DispatcherStructsMatchTheirProtoFile) {
  const gpb::FileDescriptorSet compiled =
      run_protoc(BYNAME_PROTO_DIR, "byname/v1/dispatcher.proto");
  ASSERT_EQ(compiled.file_size(), 1);
  gpb::DescriptorPool pool;
  const gpb::FileDescriptor* file = pool.BuildFile(compiled.file(0));
  ASSERT_NE(file, nullptr);
  const Reference reference(
      type_of<std::tuple<v1::ListRequest, v1::ListReply, v1::ResolveRequest, v1::ResolveReply,
                         v1::ResolveDetailReply, v1::PipeRequest, v1::PipeReply>>());
  for (int i = 0; i < file->message_type_count(); ++i) {
    const gpb::Descriptor& written = *file->message_type(i);
    // It has no struct: its fields are the parameters of its method.
    if (written.name() == "ResolveDetailRequest") continue;
    const gpb::Descriptor* derived = reference.pool().FindMessageTypeByName(written.full_name());
    ASSERT_NE(derived, nullptr) << written.full_name();
    EXPECT_EQ(wire_fields(*derived), wire_fields(written));
  }
}

}  // namespace
}  // namespace byname::testing
