"""A library's type that is not on the list gets one error, ours, wherever a signature has it."""

import subprocess

import pytest
from compile_errors import COMPILERS, errors_by_case

HEADERS = """
    Eigen/Core absl/container/btree_set.h absl/container/fixed_array.h
    absl/container/flat_hash_set.h absl/numeric/int128.h absl/status/statusor.h absl/strings/cord.h
    absl/time/time.h absl/types/span.h boost/any.hpp boost/array.hpp boost/circular_buffer.hpp
    boost/container/static_vector.hpp boost/container/string.hpp boost/dynamic_bitset.hpp
    boost/multiprecision/cpp_int.hpp boost/optional.hpp boost/rational.hpp boost/shared_ptr.hpp
    boost/uuid/uuid.hpp boost/variant2/variant.hpp fmt/format.h glm/gtc/quaternion.hpp
    glm/mat4x4.hpp google/protobuf/struct.pb.h google/protobuf/timestamp.pb.h leveldb/db.h
    nlohmann/json.hpp openssl/ssl.h byname/reflection.hpp
"""
PRELUDE = "".join(f"#include <{header}>\n" for header in HEADERS.split()) + """
template <class F> F* a = nullptr;
template <class T> struct Holder { T held; };
template <class T> struct byname::Describe<Holder<T>> {
  static void describe(Struct<Holder<T>>& type) { type.field("held", &Holder<T>::held); }
};
template <class T> void use_everywhere() {
  byname::Functions methods;
  methods.def("parameter", a<void(const T&)>).def("result", a<const T&()>);
  methods.def("pointer", a<std::unique_ptr<T>()>).def("items", a<void(byname::Writer<T>&)>);
  if constexpr (requires { requires sizeof(T) > 0 && !std::is_abstract_v<T>; }) {
    methods.def("by_value", a<T(T)>).def("nested", a<std::vector<std::optional<T>>()>);
    methods.def("member", a<const Holder<T>&()>);
  }
}
"""

TYPES_BY_ADVICE = {
    "this type is not supported; specialise byname::Convert": [
        "Eigen::half", "nlohmann::json::json_pointer",
        "boost::multiprecision::cpp_int", "boost::multiprecision::uint256_t",
        "boost::rational<int>",
        "boost::any", "boost::array<int, 3>", "boost::container::string", "boost::dynamic_bitset<>",
        "boost::optional<int>", "boost::shared_ptr<int>", "boost::uuids::uuid",
        "boost::variant2::variant<int, bool>",
        "absl::Cord", "absl::Duration", "absl::Time", "absl::FixedArray<int>", "absl::Span<int>",
        "absl::Status", "absl::StatusOr<int>", "absl::uint128",
        "google::protobuf::Timestamp", "google::protobuf::Struct",
        "google::protobuf::RepeatedField<int>", "google::protobuf::RepeatedPtrField<std::string>",
        "fmt::string_view", "fmt::format_int",
        "glm::vec3", "glm::mat4", "glm::quat", "leveldb::Slice", "leveldb::Options",
    ],
    "write `template <> inline constexpr bool byname::is_container<T> = true;`": [
        "absl::btree_multiset<int>", "absl::flat_hash_set<int>", "boost::circular_buffer<int>",
        "boost::container::static_vector<int, 4>", "google::protobuf::Map<int, int>",
        "nlohmann::ordered_map<std::string, int>", "fmt::memory_buffer",
    ],
    "include <byname/nlohmann.hpp>": ["nlohmann::json", "nlohmann::ordered_json"],
    "include <byname/eigen.hpp>": [
        "Eigen::VectorXd", "Eigen::Matrix3d", "Eigen::ArrayXXf", "Eigen::Vector2cd",
        "decltype(Eigen::VectorXd() + Eigen::VectorXd())",
        "decltype(Eigen::Matrix3d().transpose())",
        "Eigen::Map<Eigen::VectorXd>", "Eigen::Ref<Eigen::MatrixXd>",
    ],
    "an abstract class cannot travel": ["google::protobuf::Message", "leveldb::Iterator"],
    "this enum is not described": ["absl::StatusCode", "nlohmann::json::value_t"],
    "declared but not defined": ["SSL"],
}
CASES = [(name, advice) for advice, names in TYPES_BY_ADVICE.items() for name in names]


@pytest.fixture(scope="module", params=COMPILERS)
def errors(request):
    flags = subprocess.check_output(["pkgconf", "--cflags", "eigen3"], text=True).split()
    cases = [f"use_everywhere<{name}>()" for name, _ in CASES]
    return errors_by_case(request.param, PRELUDE, cases, *flags)


@pytest.mark.parametrize("index", range(len(CASES)), ids=[name for name, _ in CASES])
def test_the_only_error_says_what_to_do(errors, index):
    (error,) = errors[index]
    assert error.startswith("static assertion failed") and "byname: " in error
    assert CASES[index][1] in error
