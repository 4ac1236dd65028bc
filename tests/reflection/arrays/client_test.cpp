#include <gmock/gmock.h>

#include <byname/byname.hpp>
#include <byname/client.hpp>
#include <byname/eigen.hpp>

#include "arrays_service.hpp"
#include "shapes.hpp"

namespace {

class ArraysClient : public ::testing::Test {
 protected:
  ArraysClient() {
    expose_arrays_services(registry);
    byname::Options options;
    options.listen = "127.0.0.1:0";
    options.admin_listen = "127.0.0.1:0";
    options.io_threads = 2;
    server.emplace(registry, options).start();
    client.emplace(server->address());
  }

  byname::Registry registry;
  std::optional<byname::Server> server;
  std::optional<byname::Client> client;
};

TEST_F(ArraysClient, SendsMatricesExpressionsAndVectorsAsArrays) {
  const Eigen::MatrixXd matrix{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(client->call<byname::Array<double>>("t.Eigen.matrix", matrix),
            byname::Array<double>({2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(client->call<Eigen::MatrixXd>("t.Eigen.transposed", matrix.transpose()), matrix);
  EXPECT_EQ(client->call<double>("t.Eigen.sum", matrix.col(1)), 7);
  EXPECT_THAT(client->call<std::vector<double>>("t.Eigen.negate", std::array{1.0, -2.0}),
              ::testing::ElementsAre(-1, 2));
}

TEST_F(ArraysClient, RefusesAnotherElementTypeOrShape) {
  const auto fails_with = [](const char* text) {
    return ::testing::ThrowsMessage<byname::Error>(::testing::HasSubstr(text));
  };
  EXPECT_THAT([&] { client->call("t.Arrays.doubles", byname::Array<float>({2})); },
              fails_with("the server has array<double>, not array<float>"));
  EXPECT_THAT([&] { client->call<Eigen::Vector3d>("t.Arrays.counting", std::vector{4}); },
              fails_with("expected array<double, 3>, got the shape (4)"));
}

TEST_F(ArraysClient, GetsAPointerBackAsWhatItWas) {
  const auto group = std::make_shared<shapes::Group>();
  auto square = std::make_unique<shapes::Square>();
  square->side = 3;
  group->parts.push_back(std::move(square));
  const std::shared_ptr<shapes::Shape> sent = group;
  const auto got = client->call<std::unique_ptr<shapes::Shape>>("t.Shapes.shape", sent);
  EXPECT_NE(dynamic_cast<shapes::Group*>(got.get()), nullptr);
  EXPECT_EQ(got->area(), 9);
}

TEST_F(ArraysClient, AnInProcessCallerPassesTheMatrixThatAViewLooksAt) {
  Eigen::VectorXd numbers{{1, 2}};
  registry.call("t.Eigen.negate", {byname::Value::of(numbers)}).check();
  EXPECT_EQ(numbers(1), -2);
}

}  // namespace
