import array
import dataclasses
import enum
import math
import pickle
import random
from datetime import datetime, timedelta, timezone

import byname
import numpy as np
import pytest
from byname import Some, Variant

UTC = timezone.utc


@dataclasses.dataclass
class Item:
    sku: str
    count: int = 2


@pytest.fixture
def echo(client):
    return client.test.Echo


@pytest.mark.parametrize("method, values", {
    "bool": [False, True],
    "char": [";", "7", "\0", "\x80", "ÿ"],
    "int8": [-128, 0, 127],
    "int64": [-2 ** 63, 9007199254740993],
    "uint64": [2 ** 64 - 1],
    "float": [1.5, math.inf, 3.4028234663852886e38],
    "double": [0.1, -math.inf, 5e-324],
    "string": ["", "a\0é😀"],
    "bytes": [b"", bytes(range(256))],
    "time": [datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC),
             datetime(1969, 12, 31, 23, 59, 59, 1, UTC)],
    "span": [timedelta(0), timedelta(microseconds=-1), timedelta(-3, 2, 1)],
    "doubles": [[], [0.0, -1.5]],
    "choice": [Variant("none"), Variant("bool", False), Variant("list", []), Variant("int64", 0)],
    "widths": [Variant("int32", 1), Variant("int64", 1)],
}.items())
def test_values_come_back_the_same(echo, method, values):
    for value in values:
        back = echo[method](value)
        assert back == value and type(back) is type(value)


def test_nan_and_negative_zero_survive(echo):
    assert math.isnan(echo.double(math.nan))
    assert math.copysign(1, echo.double(-0.0)) == -1


@pytest.mark.parametrize("method, given, back", [
    ("int8", 2.0, 2),
    ("double", 10, 10.0),
    ("bytes", memoryview(b"abc")[1:], b"bc"),
    ("doubles", array.array("f", [1, 2]), [1.0, 2.0]),
    ("doubles", (1, 2.5), [1.0, 2.5]),
    ("ints", range(3), [0, 1, 2]),
    ("ints", {4}, [4]),
    ("complex", 1 + 2j, (1.0, 2.0)),
    ("time", datetime(2020, 1, 1, 2, tzinfo=timezone(timedelta(hours=2))),
     datetime(2020, 1, 1, tzinfo=UTC)),
    ("choice", True, ("bool", True)),
    ("choice", 5, ("int64", 5)),
    ("choice", 5.0, ("double", 5.0)),
    ("choice", None, ("none", None)),
    ("choice", (1, 2), ("list", [1, 2])),
    ("widths", 2 ** 40, ("int64", 2 ** 40)),
    ("char", b"\xe9", "é"),
    ("char", 65, "A"),
    ("bool", np.True_, True),
    ("choice", np.False_, ("bool", False)),
    ("choice", np.int64(5), ("int64", 5)),
    ("choice", np.float32(5), ("double", 5.0)),
    ("choice", np.str_("a"), ("string", "a")),
    ("colour", np.int8(3), 3),
    ("complex", np.complex64(1 + 2j), (1.0, 2.0)),
    ("bytes", np.arange(6, dtype=np.uint8)[::2], b"\0\2\4"),
    ("bytes", array.array("B", b"ab"), b"ab"),
    ("colour", "GREEN", 3),
    ("colour", enum.Enum("Own", ["GREEN"]).GREEN, 3),
    ("mode", ["Read", "WRITE"], 3),
    ("choice", Variant("INT64", 1), ("int64", 1)),
])
def test_natural_stand_ins_are_accepted(echo, method, given, back):
    assert echo[method](given) == back


def test_structs_are_dataclasses_out_and_dicts_or_dataclasses_in(echo):
    items = echo.items([{"sku": "a"}, Item("b"), {"sku": "c", "count": 0, "note": ""}])
    assert list(map(dataclasses.astuple, items)) == [("a", 7, None), ("b", 2, None), ("c", 0, "")]
    assert repr(items[0]) == "Item(sku='a', count=7, note=None)"
    assert echo.items(items) == items
    assert echo.choice(Item("b")) == Variant("Item", items[1])


def test_fields_named_as_keywords_take_an_underscore(echo):
    route = echo.route({"from": "a", "lambda_": False})
    assert (route.from_, route.lambda_) == ("a", False)
    assert echo.route(route) == route


def test_enumerations_take_members_names_and_numbers(echo):
    red = echo.colour("red")
    assert (red.name, red) == ("red", -1)
    assert echo.colour(red) is red and echo.colour(-1) is red
    assert echo.colour("None") is type(red).None_
    assert echo.colour(enum.IntEnum("Own", {"red": 3}).red) is red


def test_flags_combine(echo):
    mode = echo.mode(["read", "top"])
    assert mode == type(mode).read | type(mode).top == 1 + 2 ** 63
    assert echo.mode(mode) == mode and echo.mode(0) == 0
    own = enum.Flag("Own", ["write", "read"])
    assert echo.mode(own.write) == 2


def test_none_stands_for_absent_where_the_type_cannot_hold_it(client, echo):
    assert echo.ints(None) == []
    assert client.test.Calls.del_("a", None, self=None) == ("a", 5, 6, True)
    for count in [1, 40]:
        assert [item.count for item in echo.items([{"count": None}] * count)] == [7] * count
    with pytest.raises(byname.InvalidArgument, match='missing argument "value"'):
        echo.string(None)


def test_fields_and_arguments_may_be_spelled_loosely(echo):
    assert echo.nested(Value={"maybeList": [1]}).maybe_list == [1]
    assert [item.sku for item in echo.items([{"SKU": "a"}] * 40)] == ["a"] * 40


@pytest.mark.parametrize("count", [1, 40])
def test_names_that_differ_only_in_case_or_underscores_stay_apart(echo, count):
    numbers = {"m": 1, "M": 2, "user_id": 3, "userid": 4, "from": 5, "from_": 6}
    back = echo.alikes([{**numbers, "power": "MW"}] * count)
    assert vars(back[-1]) == {"m": 1, "M": 2, "user_id": 3, "userid": 4, "from__": 5, "from_": 6,
                              "power": 2}
    assert echo.alikes(back) == back
    powers = [one.power for one in echo.alikes([{"power": "mW"}, {"power": "KW"}])]
    assert [power.name for power in powers] == ["mW", "kW"]


def test_recursive_structs_nest(echo):
    tree = echo.tree({"children": [{"next": {"next": {}, "value": 3}}]})
    assert tree.next is None
    assert tree.children[0].next.value == 3
    assert tree.children[0].next.next.children == []


def test_none_empty_and_zero_stay_distinct(echo):
    for value in [None, [], [0]]:
        assert echo.nested({"maybe_list": value}).maybe_list == value
    for value in [None, Some(None), 0]:
        assert echo.nested({"maybe_twice": value}).maybe_twice == value


def test_random_nestings_come_back_the_same(echo):
    rng = random.Random(1)
    item_class = type(echo.items([{}])[0])

    def some(make):
        return [make() for _ in range(rng.randrange(3))]

    def maybe(make):
        return rng.choice([None, make()])

    def number():
        return rng.choice([0, -1, rng.randrange(-2 ** 31, 2 ** 31)])

    def text():
        return rng.choice(["", "a", "é😀"])

    def colour():
        return rng.choice([-1, 3, 4])

    def item():
        return item_class(text(), number(), maybe(text))

    def choice():
        return rng.choice([Variant("none"), Variant("string", text()), Variant("Item", item()),
                           Variant("list", some(number)), Variant("double", 0.0)])

    for _ in range(200):
        sent = {
            "lists": some(lambda: some(number)),
            "gaps": some(lambda: maybe(text)),
            "maybe_list": maybe(lambda: some(number)),
            "maybe_twice": rng.choice([None, Some(None), number()]),
            "maybe_map": maybe(lambda: dict(some(lambda: (rng.random() < 0.5, colour())))),
            "shelves": dict(some(lambda: (text(), some(item)))),
            "sparse": dict(some(lambda: (number(), maybe(rng.random)))),
            "by_pair": dict(some(lambda: (
                (colour(), number()), dict(some(lambda: (text(), rng.randbytes(2))))))),
            "by_list": some(lambda: (some(number), text()))[:1],
            "parts": (some(lambda: 0.5), maybe(item), choice(), None),
            "choices": some(choice),
            "fixed": list(rng.randbytes(2)),
            "modes": sorted(set(some(lambda: rng.choice([0, 3, 2 ** 63])))),
            "times": some(lambda: datetime(1970, 1, 1, tzinfo=UTC) + timedelta(0, 0, number())),
        }
        back = echo.nested(sent)
        assert vars(back) == sent
        assert echo.nested(back) == back


def test_results_can_be_pickled(echo):
    value = echo.nested({"maybe_map": {True: "red"}, "shelves": {"a": [{}]}, "modes": [3]})
    assert pickle.loads(pickle.dumps(value)) == value


def test_large_lists_and_bytes_come_back_whole(echo):
    numbers = [n / 7 for n in range(200_000)]
    assert echo.doubles(numbers) == numbers
    data = random.Random(2).randbytes(3 << 20)
    assert echo.bytes(data) == data


def test_long_lists_of_structs_match_short_ones(echo):
    alike = [{"note": None if n % 2 else "a", "sku": str(n)} for n in range(40)]
    unlike = [{"sku": "a"}, {"count": 1}] * 20
    for rows in [alike, unlike, [{}] * 40]:
        back = echo.items(rows)
        assert back == [echo.items([row])[0] for row in rows] == echo.items(back)


def test_long_maps_and_lists_of_lists_come_back_the_same(echo):
    item_class = type(echo.items([{}])[0])
    sent = {"lists": [list(range(n % 3)) for n in range(40)],
            "shelves": {str(n): [item_class("a", n, None)] for n in range(40)},
            "sparse": {n: None if n % 2 else n / 2 for n in range(40)},
            "by_pair": {(3, n): {"a": b"b"} for n in range(40)}}
    back = vars(echo.nested(sent))
    assert {name: back[name] for name in sent} == sent


def test_keys_that_python_would_merge_are_an_error(echo):
    with pytest.raises(byname.DataLoss, match="equal in Python"):
        echo.close_times()


@pytest.mark.parametrize("key", ["from", "from_"])
def test_many_dicts_mean_what_one_does_and_are_left_unchanged(client, key):
    routes = [{key: str(n)} for n in range(30)]
    assert client.test.Echo.routes(routes) == list(map(client.test.Echo.route, routes))
    assert routes == [{key: str(n)} for n in range(30)]


@pytest.mark.parametrize("method, value, message", [
    ("items", [{}, {"count": "many"}], "value[1].count: expected int64, got 'many'"),
    ("items", [{"cuont": 1}], "value[0]: unknown field 'cuont'; did you mean 'count'?"),
    ("items", [{"count": 1}] * 30 + [{"count": ""}], "value[30].count: expected int64, got ''"),
    ("items", [{"cuont": 1}] * 30, "value[0]: unknown field 'cuont'"),
    ("items", [None], "value[0]: expected fixture::Item (a dict or a dataclass), got None"),
    ("ints", [None], "value[0]: expected int32, got None"),
    ("route", {"from": "a", "FROM": "b"}, "value: the field 'FROM' is given twice"),
    ("char", "ab", "value: expected char (one character, up to U+00FF), got 'ab'"),
    ("char", "€", "value: expected char"),
    ("alikes", [{"userId": 1}], "value[0]: unknown field 'userId'"),
    ("alikes", [{"power": "mw"}], "value[0].power: expected fixture::Power (mW, MW, kW)"),
    ("int8", np.True_, "value: expected int8, got "),
    ("bytes", np.array([1], np.int32), "value: expected bytes"),
    ("bytes", array.array("b", [-1]), "value: expected bytes"),
    ("bytes", np.uint8(5), "value: expected bytes"),
    ("ints", np.array(5), "value: expected list<int32>"),
    ("choice", np.datetime64(5, "ns"), "value: expected variant"),
    ("route", {"from": "a", "from_": "b"}, "value: the field 'from_' is given twice"),
    ("int8", 128, "value: expected int8, got 128"),
    ("int8", 2.5, "value: expected int8, got 2.5"),
    ("int8", True, "value: expected int8, got True"),
    ("uint64", -1, "value: expected uint64, got -1"),
    ("bool", 1, "value: expected bool, got 1"),
    ("float", 1e39, "value: expected float, got 1e+39"),
    ("double", 2 ** 2000, "value: expected double, got an integer of 2001 bits"),
    ("string", b"a", "value: expected string, got b'a'"),
    ("string", "\ud800", r"value: expected string with no lone surrogate, got '\ud800'"),
    ("bytes", "a", "value: expected bytes, got 'a'"),
    ("ints", [1, 2 ** 31], "value[1]: expected int32, got 2147483648"),
    ("ints", "12", "value: expected list<int32>, got '12'"),
    ("ints", iter([1]), "value: expected list<int32>, got <list_iterato"),
    ("doubles", [1.0, "2"], "value[1]: expected double, got '2'"),
    ("colour", 0, "value: expected fixture::Colour (red, green, None), got 0"),
    ("mode", 4, "value: expected fixture::Mode (read, write, top), got 4"),
    ("time", datetime(2020, 1, 1), "value: expected timestamp (a datetime with a time zone)"),
    ("span", 5, "value: expected duration (a timedelta), got 5"),
    ("complex", (1, 2, 3), "value: expected tuple<double, double>, got (1, 2, 3)"),
    ("widths", 1, "value: 1 fits int32 and int64; choose one with byname.Variant(name, value)"),
    ("widths", "1", "value: expected variant<int32, int64>, got '1'"),
    ("choice", Variant("Iten"), "value: unknown alternative 'Iten'; did you mean 'Item'?"),
    ("choice", {"sku": 1}, "value.Item.sku: expected string, got 1"),
    ("nested", {"lists": [[1]] * 20 + [[1, 2 ** 31]]}, "value.lists[20][1]: expected int32"),
    ("nested", {"sparse": {**dict.fromkeys(range(20)), 7: "a"}}, "value.sparse[7]: expected"),
    ("nested", {"fixed": []}, "value.fixed: expected 2 elements, got 0"),
    ("nested", {"shelves": {"a": [{"note": 1}]}}, "value.shelves['a'][0].note: expected string"),
    ("nested", {"parts": ([math.nan, 1e39], None, 1, None)}, "value.parts[0][1]: expected float"),
], ids=lambda value: ascii(value)[:30] if isinstance(value, str) else "")
def test_a_bad_value_is_refused_with_its_path(echo, method, value, message):
    with pytest.raises(byname.InvalidArgument) as refusal:
        echo[method](value)
    assert str(refusal.value).startswith(f"test.Echo.{method}: {message}")
    assert refusal.value.not_started


def test_a_value_that_holds_itself_is_refused(echo):
    tree = {}
    tree["next"] = tree
    with pytest.raises(byname.InvalidArgument, match="holds itself"):
        echo.tree(tree)
