"""Arrays, free-form JSON and subtypes."""

import array
import collections
import ctypes
import dataclasses
import itertools
import math
import random
import sys

import byname
import numpy
import pytest
from callers import output_of
from server_process import ServerProcess

METHODS = {"bool": "bools", "float32": "floats", "float64": "doubles"} | {
    name: name + "s" for name in ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32",
                                  "uint64", "complex64", "complex128"]}


@pytest.fixture(scope="module")
def server():
    with ServerProcess("arrays_server") as running:
        yield running


def assert_same(got, expected, dtype):
    assert (type(got), got.dtype, got.shape) == (numpy.ndarray, dtype, numpy.shape(expected))
    assert got.tolist() == numpy.asarray(expected).tolist()


@pytest.mark.parametrize("dtype", METHODS)
def test_any_layout_stride_or_byte_order_comes_back_the_same(client, dtype):
    choose = random.Random(dtype)
    for _ in range(25):
        shape = [choose.choice([0, 1, 2, 3, 3, 4, 4]) for _ in range(choose.randrange(5))]
        numbers = numpy.arange(math.prod(shape)).reshape(shape) % 101
        value = numpy.array(numbers * (1 + 2j) if "complex" in dtype else numbers).astype(
            numpy.dtype(dtype).newbyteorder(choose.choice("<>")), order=choose.choice("CF"))
        value = value[(*(slice(None, None, choose.choice([1, 2, -1])) for _ in shape), ...)]
        value = value.transpose(choose.sample(range(len(shape)), len(shape)))
        assert_same(client.t.Arrays[METHODS[dtype]](value), value, dtype)


def test_a_result_is_writable_and_its_own(client):
    result = client.t.Arrays.counting([2, 3])
    result[0, 0] = 7
    assert result.tolist() == [[7, 1, 2], [3, 4, 5]] and result.flags.aligned


def test_a_type_is_converted_exactly_when_no_value_changes(client):
    samples = [0, -1, 128, 2 ** 24 + 1, 2 ** 31, 2 ** 53 + 1, 2 ** 63 - 1, -2 ** 63, 2 ** 64 - 1,
               2.0 ** 63, 2.0 ** 64, 0.5, 0.1, 1e300, math.inf, math.nan, 1j, 3 + 0j]
    sources = [*map(numpy.array, samples), numpy.float16(-2), numpy.int8(-1), numpy.float32(0.1)]
    cases = list(itertools.product(sources, sorted(METHODS.keys() - {"bool"})))
    with client.batch(raise_errors=False) as batch:
        calls = [batch.t.Arrays[METHODS[dtype]](source) for source, dtype in cases]
    for (source, dtype), call in zip(cases, calls):
        with numpy.errstate(all="ignore"):
            cast = (source if "complex" in dtype else source.real).astype(dtype).item()
        # Python compares an int with a float exactly.
        fits = cast == source.item() or (cast != cast and source.item() != source.item())
        assert (call.exception() is None) == fits, (source, dtype)
        assert not fits or repr(call.result().item()) == repr(cast)


@pytest.mark.parametrize("method, value, cause", [
    ("Arrays.int32s", numpy.array([[1, 2], [3, 2.5]]), r"value\[1\]\[1\]: int32 cannot hold 2.5"),
    ("Arrays.int8s", [[1, 2], [3, 300]], r"value\[1\]\[1\]: expected int8, got 300"),
    ("Arrays.doubles", [[1, 2], [3]], r"value\[1\]: its shape is \(1,\), but .* is \(2,\)"),
    ("Arrays.doubles", [1, [2]], r"value\[1\]: expected double"),
    ("Arrays.doubles", "text", "expected array<double>, got 'text'"),
    ("Arrays.doubles", numpy.array(["1"]), "got an array of <U1"),
    ("Arrays.doubles", numpy.array([True]), "got an array of bool"),
    ("Arrays.bools", numpy.array([1]), "got an array of int64"),
    ("Arrays.doubles", numpy.ma.array([1.0, 2.0], mask=[0, 1]), "masked"),
    ("Arrays.plain_list", numpy.ma.array([1.0, 2.0], mask=[0, 1]), r"value\[1\]: expected double"),
    ("Arrays.plain_list", numpy.zeros((2, 2)), r"value\[0\]: expected double"),
    ("Eigen.matrix3", numpy.eye(2), r"expected array<double, 3, 3>, got the shape \(2, 2\)"),
    ("Eigen.vector", numpy.zeros((3, 1)), r"got the shape \(3, 1\)"),
    ("Json.nlohmann", {"a": [2 ** 64]}, r"value\['a'\]\[0\]: .* at most 64 bits"),
    ("Json.nlohmann", [math.nan], r"value\[0\]: .* finite"),
    ("Json.nlohmann", {1: "a"}, "a key in JSON is a string, not 1"),
    ("Json.nlohmann", {"a": b"x"}, r"value\['a'\]: expected json, got b'x'"),
    ("Json.nlohmann", "\ud800", "surrogate"),
    ("Shapes.shape", {"label": "x"}, "fits Circle and Square and Group"),
])
def test_a_value_that_does_not_fit_is_refused_with_its_place(client, method, value, cause):
    with pytest.raises(byname.InvalidArgument, match=cause) as caught:
        client.t[method](value)
    assert caught.value.not_started


def test_a_list_that_holds_itself_is_refused(client):
    endless = []
    endless.append(endless)
    with pytest.raises(byname.InvalidArgument, match="at most 32 axes"):
        client.t.Arrays.doubles(endless)
    with pytest.raises(byname.InvalidArgument, match="holds itself"):
        client.t.Json.nlohmann(endless)


def test_lists_and_other_arrays_are_taken(client):
    arrays = client.t.Arrays
    assert_same(arrays.uint64s([[2 ** 64 - 1], (1,)]), numpy.uint64([[2 ** 64 - 1], [1]]), "uint64")
    assert_same(arrays.doubles([numpy.arange(2), range(2)]), [[0, 1], [0, 1]], "float64")
    assert_same(arrays.int16s(array.array("i", [1, -2])), [1, -2], "int16")
    assert_same(arrays.complex64s([1, 2j, numpy.complex128(3j)]), [1, 2j, 3j], "complex64")
    assert_same(arrays.int8s(numpy.array([1, 2], dtype=object)), [1, 2], "int8")
    assert_same(arrays.floats(0.5), 0.5, "float32")
    assert_same(client.t.Eigen.matrix([]), numpy.zeros((0, 0)), "float64")
    assert [each.shape for each in arrays.several([[1], numpy.eye(2)])] == [(1,), (2, 2)]


class OnlyInterface:
    def __init__(self, source):
        self.source, self.__array_interface__ = source, source.__array_interface__


@pytest.mark.parametrize("make", [
    lambda: OnlyInterface(numpy.array([1.0, 2.0])), lambda: (ctypes.c_double * 2)(1, 2),
    lambda: collections.deque([1, 2]), lambda: bytearray([1, 2]),
    lambda: memoryview(numpy.array([1, 2], ">f8")), lambda: memoryview(numpy.array([1, 2], "c16")),
    lambda: memoryview((ctypes.c_double * 2)(1, 2))])
def test_buffers_and_sequences_are_taken_alone_as_rows_and_in_a_batch(client, make):
    assert_same(client.t.Arrays.doubles(make()), [1, 2], "float64")
    assert_same(client.t.Arrays.doubles([make(), make()]), [[1, 2], [1, 2]], "float64")
    value = make()
    with client.batch() as batch:
        call = batch.t.Arrays.doubles(value)
        (value if isinstance(value, collections.deque) else numpy.asarray(value))[0] = 9
    assert_same(call.result(), [1, 2], "float64")


def test_an_empty_array_has_the_shape_that_was_given_or_declared(client):
    assert client.t.Eigen.points([]).shape == (3, 0)
    assert client.t.Arrays.doubles(numpy.zeros((0, 3), object)).shape == (0, 3)


def test_eigen_sees_rows_and_columns_as_numpy_does(client):
    matrix = numpy.arange(6).reshape(2, 3)
    assert client.t.Eigen.top_right(matrix) == client.t.Eigen.top_right(matrix.copy("F")) == 2
    assert_same(client.t.Eigen.transposed(matrix), matrix.T, "float64")
    pose = client.t.Eigen.pose({"position": [1, 2, 3]})
    assert (client.t.Eigen.pose(pose).position.tolist(), pose.weights) == ([1, 2, 3], None)


def test_a_batch_takes_an_array_as_it_was(client):
    value = numpy.zeros((2, 1))
    with client.batch() as batch:
        calls = [batch.t.Arrays.doubles(each) for each in (value, memoryview(value))]
        value[0] = 1
    assert [call.result().tolist() for call in calls] == [[[0], [0]]] * 2


def test_a_numpy_array_for_a_list_of_doubles_takes_no_python_loop(client):
    def python_steps(value):
        steps = itertools.count()
        sys.setprofile(lambda *_: next(steps))
        try:
            assert client.t.Arrays.plain_list(value) == value.tolist()
        finally:
            sys.setprofile(None)
        return next(steps)

    for dtype in "float64", ">f8", "float32", "int64":
        assert python_steps(numpy.arange(100_000).astype(dtype)[::-2]) < 25_000


def test_without_numpy_arrays_are_nested_lists(server):
    assert output_of(f"""
import array, sys
assert "numpy" not in sys.modules
sys.modules["numpy"] = None
arrays = byname.connect({server.address!r}).t.Arrays
print(arrays.counting([2, 1, 2]), arrays.counting([2, 0]), arrays.counting([]), arrays.doubles([]))
print(arrays.complex64s([[1j]]), arrays.bools([True]), arrays.int64s(array.array("b", [-1])))
""") == ["[[[0.0, 1.0]], [[2.0, 3.0]]] [[], []] 0.0 []", "[[1j]] [True] [-1]"]


@pytest.mark.parametrize("method", ["ordered", "boost"])
def test_json_is_plain_values_with_exact_integers(client, method):
    value = {"z": [2 ** 64 - 1, -2 ** 63, 2 ** 53 + 1, 1.0, 1e300], "é\n": {"": None}, "t": True}
    echo = client.t.Json[method]
    assert repr(echo(value)) == repr(value)
    assert [echo(each) for each in (None, "", (numpy.int8(1), numpy.eye(1)))] == [
        None, "", [1, [[1.0]]]]


def test_jsons_null_is_not_absence(client):
    assert (client.t.Json.defaulted(), client.t.Json.defaulted(None)) == ({"depth": 1}, None)
    assert [client.t.Json.maybe(each) for each in (None, byname.Some(None), 0)] == [
        None, byname.Some(None), 0]
    assert client.t.Json.event({"data": [1]}).data == [1]


def test_a_pointer_to_a_base_travels_as_what_it_is(client):
    @dataclasses.dataclass
    class Square:
        side: float

    group = client.t.Shapes.shape({"parts": [Square(2), {"radius": 1}, None]})
    assert group.name == "Group" and client.t.Shapes.area(group) == 7
    square, circle, nothing = group.value.parts
    assert (square.name, square.value.side, circle.name, nothing) == ("Square", 2, "Circle", None)
    assert client.t.Shapes.area(circle.value) == 3
