#include <byname/reflection/runtime_types.hpp>
#include <byname/schema/openrpc.hpp>

#include "support/json_checks.hpp"

namespace byname::json_test {

struct Folder {
  std::uint8_t mode = 7;
  std::vector<Folder> children;
};
BOOST_DESCRIBE_STRUCT(Folder, (), (mode, children))

struct Nest {
  std::vector<Nest> inner;
};

}  // namespace byname::json_test

template <>
struct byname::Convert<byname::json_test::Nest> {
  static std::vector<json_test::Nest> to_wire(const json_test::Nest& nest) { return nest.inner; }
  static json_test::Nest from_wire(std::vector<json_test::Nest> inner) {
    return {std::move(inner)};
  }
};

namespace byname::json_test {

class OpenRpc : public ::testing::Test {
 protected:
  Signature& add(std::string name, Type reply, std::vector<Field> arguments = {}) {
    const auto& request = requests_.emplace_back(overlay_struct(name, std::move(arguments)));
    return signatures_.emplace_back(
        Signature{"disk", std::move(name), "", Type(request.get()), reply});
  }

  std::string document() const {
    ServiceSchema service{"disk", "", {}};
    for (const Signature& signature : signatures_) service.methods.push_back(&signature);
    return openrpc_document({&service, 1});
  }

 private:
  std::vector<std::shared_ptr<const TypeData>> requests_;
  std::vector<Signature> signatures_;
};

TEST_F(OpenRpc, ShowsDocsAndDefaults) {
  Field force;
  force.name = "force";
  force.type = force.wire_type = type_of<bool>();
  force.default_value = std::make_shared<bool>(true);
  add("erase", type_of<void>(), {force}).doc = "Says \"no\".";
  EXPECT_THAT(document(), HasSubstr(R"({"name":"disk.erase","description":"Says \"no\".")"));
  EXPECT_THAT(
      document(),
      HasSubstr(R"({"name":"force","required":false,"schema":{"type":"boolean","default":true}})"));
}

TEST_F(OpenRpc, HasNoOptionalParameterBeforeARequiredOne) {
  std::vector<Field> arguments(3);
  for (char name = 'a'; Field & argument : arguments) {
    argument.name = name++;
    argument.type = argument.wire_type = type_of<std::vector<int>>();
  }
  arguments[1].required = true;
  add("sum", type_of<void>(), arguments);
  EXPECT_THAT(document(), HasSubstr(R"({"name":"a","required":true,)"));
  EXPECT_THAT(document(), HasSubstr(R"({"name":"b","required":true,)"));
  EXPECT_THAT(document(), HasSubstr(R"({"name":"c","required":false,)"));
}

TEST_F(OpenRpc, DefinesARecursiveStructOnce) {
  add("root", type_of<Folder>());
  EXPECT_THAT(document(), HasSubstr(R"("schemas":{"byname.json_test.Folder":{"type":"object")"));
  EXPECT_THAT(document(),
              HasSubstr(R"("items":{"$ref":"#/components/schemas/byname.json_test.Folder"})"));
  EXPECT_THAT(document(), HasSubstr(R"({"type":"integer","minimum":0,"maximum":255,"default":7})"));
}

TEST_F(OpenRpc, DefinesATypeThatConvertsToAListOfItself) {
  add("nest", type_of<Nest>());
  EXPECT_THAT(document(),
              HasSubstr(R"("items":{"$ref":"#/components/schemas/byname.json_test.Nest"})"));
}

TEST_F(OpenRpc, GivesTypesOfOneNameDistinctComponents) {
  add("first", *struct_of("Id", {{"text", type_of<std::string>()}}));
  add("second", *struct_of("Id", {{"flag", type_of<bool>()}}));
  EXPECT_THAT(document(), HasSubstr(R"("Id":{"type":"object","properties":{"text")"));
  EXPECT_THAT(document(), HasSubstr(R"("Id_2":{"type":"object","properties":{"flag")"));
}

TEST_F(OpenRpc, ShowsAServerStreamAsAnArrayAndLeavesClientStreamsOut) {
  add("watch", type_of<bool>()).server_streams = true;
  add("upload", type_of<void>()).client_streams = true;
  EXPECT_THAT(document(), HasSubstr(R"("schema":{"type":"array","items":{"type":"boolean"}})"));
  EXPECT_THAT(document(), ::testing::Not(HasSubstr("upload")));
}

}  // namespace byname::json_test
