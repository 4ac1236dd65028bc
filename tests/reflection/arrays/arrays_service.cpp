#include "arrays_service.hpp"

#include <byname/boost_json.hpp>
#include <byname/dispatch.hpp>
#include <byname/eigen.hpp>
#include <byname/nlohmann.hpp>
#include <numeric>

#include "shapes.hpp"

namespace {

using byname::arg, byname::Array, byname::Functions;
using Eigen::MatrixXd, Eigen::VectorXd;

template <class T>
T echo(T value) {
  return value;
}

template <class T>
void def_echo(Functions& methods, std::string_view name) {
  methods.def(name, &echo<T>, arg("value"));
}

struct Pose {
  std::string name;
  Eigen::Vector3d position;
  std::optional<Array<float>> weights;
};
BOOST_DESCRIBE_STRUCT(Pose, (), (name, position, weights))

struct Event {
  std::string kind;
  nlohmann::json data;
};
BOOST_DESCRIBE_STRUCT(Event, (), (kind, data))

Functions array_methods() {
  Functions methods;
  def_echo<Array<bool>>(methods, "bools");
  def_echo<Array<std::int8_t>>(methods, "int8s");
  def_echo<Array<std::int16_t>>(methods, "int16s");
  def_echo<Array<std::int32_t>>(methods, "int32s");
  def_echo<Array<std::int64_t>>(methods, "int64s");
  def_echo<Array<std::uint8_t>>(methods, "uint8s");
  def_echo<Array<std::uint16_t>>(methods, "uint16s");
  def_echo<Array<std::uint32_t>>(methods, "uint32s");
  def_echo<Array<std::uint64_t>>(methods, "uint64s");
  def_echo<Array<float>>(methods, "floats");
  def_echo<Array<double>>(methods, "doubles");
  def_echo<Array<std::complex<float>>>(methods, "complex64s");
  def_echo<Array<std::complex<double>>>(methods, "complex128s");
  def_echo<std::vector<Array<double>>>(methods, "several");
  def_echo<std::vector<double>>(methods, "plain_list");
  def_echo<byname::Bytes>(methods, "plain_bytes");
  const auto shape = [](const Array<double>& value) {
    return std::vector<std::size_t>(value.shape().begin(), value.shape().end());
  };
  const auto counting = [](std::vector<std::size_t> lengths) {
    Array<double> numbers(std::move(lengths));
    std::iota(numbers.begin(), numbers.end(), 0.0);
    return numbers;
  };
  return methods.def("shape", shape, arg("value")).def("counting", counting, arg("shape"));
}

Functions eigen_methods() {
  Functions methods;
  def_echo<MatrixXd>(methods, "matrix");
  def_echo<VectorXd>(methods, "vector");
  def_echo<Eigen::Matrix3d>(methods, "matrix3");
  def_echo<Eigen::Matrix3Xd>(methods, "points");
  def_echo<Eigen::Matrix<double, Eigen::Dynamic, 1, 0, 4>>(methods, "at_most_4");
  def_echo<Pose>(methods, "pose");
  const auto corner = [](const Eigen::Ref<const MatrixXd>& value) {
    return value.size() > 0 ? value(0, value.cols() - 1) : 0;
  };
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a view by value is the case under test
  const auto sum = [](Eigen::Map<const VectorXd> value) { return value.sum(); };
  const auto negate = [](Eigen::Ref<VectorXd> value) { value = -value; };
  const auto clear = [](Eigen::Ref<VectorXd>& value) { value.setZero(); };
  const auto last = [](const Eigen::Map<const MatrixXd, 0, Eigen::OuterStride<>>& value) {
    return value.rightCols(std::min<Eigen::Index>(value.cols(), 1));
  };
  const auto transposed = [](const Eigen::Ref<const MatrixXd>& value) { return value.transpose(); };
  return methods.def("top_right", corner, arg("value"))
      .def("sum", sum, arg("value"))
      .def("negate", negate, byname::inout("value"))
      .def("clear", clear, byname::inout("value"))
      .def("last_column", last, arg("value"))
      .def("transposed", transposed, arg("value"));
}

Functions json_methods() {
  Functions methods;
  def_echo<nlohmann::json>(methods, "nlohmann");
  def_echo<nlohmann::ordered_json>(methods, "ordered");
  def_echo<boost::json::value>(methods, "boost");
  def_echo<boost::json::object>(methods, "boost_object");
  def_echo<std::optional<nlohmann::json>>(methods, "maybe");
  def_echo<Event>(methods, "event");
  const auto same = [](const nlohmann::json& value) { return value; };
  const auto nan = [] { return nlohmann::json{{"mean", std::nan("")}}; };
  const auto binary = [] { return nlohmann::json::binary({1}); };
  return methods.def("defaulted", same, arg("value") = nlohmann::json{{"depth", 1}})
      .def("nan", nan)
      .def("binary", binary);
}

Functions shape_methods() {
  using shapes::Shape;
  using Cell = std::variant<std::monostate, std::int64_t, double, std::string, byname::Bytes>;
  Functions methods;
  def_echo<std::shared_ptr<Shape>>(methods, "shape");
  def_echo<std::vector<Cell>>(methods, "row");
  def_echo<Cell>(methods, "cell");
  const auto area = [](const std::unique_ptr<Shape>& shape) { return shape ? shape->area() : 0; };
  const auto ring = []() -> std::unique_ptr<Shape> { return std::make_unique<shapes::Ring>(); };
  return methods.def("area", area, arg("shape")).def("ring", ring);
}

}  // namespace

void expose_arrays_services(byname::Registry& registry) {
  registry.expose("t.Arrays", array_methods());
  registry.expose("t.Eigen", eigen_methods());
  registry.expose("t.Json", json_methods());
  registry.expose("t.Shapes", shape_methods());
}
