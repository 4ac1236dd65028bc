#pragma once

#include <byname/reflection.hpp>

// A family of classes that travel by pointer to their abstract base.

namespace shapes {

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
  std::string label;
};

struct Circle : Shape {
  double area() const override { return 3 * radius * radius; }
  double radius = 0;
};
struct Square : Shape {
  double area() const override { return side * side; }
  double side = 0;
};
struct Group : Shape {
  double area() const override {
    double sum = 0;
    for (const auto& part : parts) sum += part ? part->area() : 0;
    return sum;
  }
  std::vector<std::unique_ptr<Shape>> parts;
};
/// Not among the subtypes, although its base is.
struct Ring : Circle {};

BOOST_DESCRIBE_STRUCT(Shape, (), (label))
BOOST_DESCRIBE_STRUCT(Circle, (Shape), (radius))
BOOST_DESCRIBE_STRUCT(Square, (Shape), (side))
BOOST_DESCRIBE_STRUCT(Group, (Shape), (parts))

}  // namespace shapes

template <>
struct byname::Describe<shapes::Shape> {
  static void describe(Struct<shapes::Shape>& type) {
    type.subtypes<shapes::Circle, shapes::Square, shapes::Group>();
  }
};
