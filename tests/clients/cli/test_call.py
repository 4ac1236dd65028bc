"""`byname call`: how words are read, what is printed, and how it exits."""

import json
import subprocess

import pytest

from command import BYNAME, in_terminal, run, serve
from server_process import PATIENCE


@pytest.mark.parametrize("method, words, result", [
    ("sub", ["5", "3"], 2),
    ("sub", ["-5"], -6),
    ("sub", ["5", "b=-3"], 8),
    ("sub", ["b=5", "a=3"], -2),
    ("text", ["007"], "007"),
    ("text", ["true"], "true"),
    ("text", [""], ""),
    ("text", ["list"], "list"),
    ("text", ["[a,b]"], "[a,b]"),
    ("text", [' "é\\ '], ' "é\\ '),
    ("text", ["value=a=b"], "a=b"),
    ("text", ["1+1=2"], "1+1=2"),
    ("text", ["--", "--json"], "--json"),
    ("bytes", [b"\xffa"], "/2E="),
    ("integer", ["010"], 10),
    ("integer", ["+0x10"], 16),
    ("integer", ["9007199254740993"], 9007199254740993),
    ("integer", ["-9223372036854775808"], -2**63),
    ("real", ["-.5"], -0.5),
    ("real", ["inf"], "Infinity"),
    ("truth", ["Yes"], True),
    ("truth", ["0"], False),
    ("mark", [";"], ";"),
    ("mark", ["7"], "7"),
    ("mark", ["theMark= "], " "),
    ("sub", ["5", "null"], 4),
    ("when", ["2024-05-01 10:00+02"], "2024-05-01T08:00:00Z"),
    ("colour", ["BLUE"], "blue"),
    ("maybe", ["null"], None),
    ("maybe", ["0"], 0),
    ("maybe", [], None),
    ("maybe_twice", ["5"], [5]),
    ("maybe_twice", ["null"], None),
    ("texts", ["007, b"], ["007", "b"]),
    ("texts", ['["a,b","c"]'], ["a,b", "c"]),
    ("texts", [""], []),
    ("table", ['{"a": [], "b": [1]}'], {"a": [], "b": [1]}),
    ("colour", ["blue"], "blue"),
    ("colour", ["1"], "green"),
    ("rights", ["read,write"], ["read", "write"]),
    ("either", ['{"int8":";"}'], {"int8": ";"}),
    ("delay", ["2m"], "120s"),
])
def test_each_word_is_read_by_its_parameters_type(address, method, words, result):
    assert json.loads(run("call", address, "t.S." + method, *words).stdout) == result


@pytest.mark.parametrize("words, code, message", [
    (["t.S.sub"], 2, "a: missing\nusage: sub(a: int64, b: int64 = 1) -> int64"),
    (["t.S.sub", "1", "2", "3"], 2, "too many arguments"),
    (["t.S.sub", "1", "a=2"], 2, '"a" is given twice'),
    (["t.S.text", "vlaue=a"], 2, 'did you mean "value"'),
    (["t.S.text", "--jsno"], 2, 'no flag "--jsno"'),
    (["t.S.maybe", "++"], 2, "put -- before"),
    (["t.S.text", b"\xff"], 2, "UTF-8"),
    (["t.S.truth", "maybe"], 2, "expected true or false"),
    (["t.S.table", '{},"other":{}'], 2, "as JSON"),
    (["t.S.sub", "1", "--data", "-"], 2, "not both"),
    (["t.S.sub", "--data", "/no/such.json"], 2, "No such file"),
    (["t.S.tick", "--data", ""], 2, "--data: the name is empty"),
    (["t.S.sub", "1", "--timeout", "soon"], 2, "expected a duration"),
    (["t.S.sub", "many"], 67, 'a: expected int64, got "many"'),
    (["t.S.integer", "9223372036854775808"], 67, "INVALID_ARGUMENT"),
    (["t.S.mark", "59"], 67, "one character"),
    (["t.S.when", "2024-05-01T10:00:00"], 67, "with a time zone"),
    (["t.S.fail", "gone"], 69, "NOT_FOUND: gone"),
    (["t.S.sbu"], 76, 'did you mean "t.S.sub"'),
])
def test_a_failure_names_its_cause_and_has_its_own_exit_code(address, words, code, message):
    result = run("call", address, *words, code=code)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_server_that_is_away_is_unavailable():
    with serve() as server:
        pass
    assert "UNAVAILABLE" in run("call", server.address, "t.S.tick", code=78).stderr


def test_arguments_come_from_a_file_as_saved_or_from_standard_input(address, tmp_path):
    saved = tmp_path / "arguments.json"
    saved.write_bytes(b'\xef\xbb\xbf{\r\n  "b": 3,\r\n  "\\u0061": 5\r\n}\r\n')
    assert run("call", address, "t.S.sub", "--data", saved).stdout == "2\n"
    assert run("call", address, "t.S/sub", "-d", "-", stdin="[5]").stdout == "4\n"
    saved.write_text('{"a": 5}', encoding="utf-16")
    assert "not UTF-8" in run("call", address, "t.S.sub", "-d", saved, code=67).stderr


def test_a_file_over_256_mib_is_refused(address, tmp_path):
    with (tmp_path / "huge.json").open("wb") as huge:
        huge.truncate((256 << 20) + 1)
    assert "over 256 MiB" in run("call", address, "t.S.sub", "-d", huge.name, code=2).stderr


def test_headers_reach_the_method(address):
    assert run("call", address, "t.S.who", "-H", "Tenant: a b").stdout == '"a b"\n'


def test_a_terminal_gets_readable_output(address):
    assert in_terminal("call", address, "t.S.text", "two\nlines") == "two\nlines\n"
    assert in_terminal("call", address, "t.S.item", '{"sku":"A1"}') == (
        '{\n  "sku": "A1",\n  "count": 1,\n  "colour": "red",\n  "parts": []\n}\n')
    assert in_terminal("call", address, "t.S.text", "a", "--json") == '"a"\n'


def test_a_servers_text_cannot_drive_the_terminal(address):
    for method in ("t.S.text", "t.S.fail"):
        shown = in_terminal("call", address, method, "\x1b[2J\x9b£\x80\x7f.")
        assert shown.endswith("\\u001b[2J\\u009b£\\u0080\\u007f.\n")


def test_output_that_cannot_be_written_is_a_failure(address):
    for text in ("short", "long" * 10_000):
        with open("/dev/full", "w") as full:
            result = subprocess.run([BYNAME, "call", address, "t.S.text", text], stdout=full,
                                    stderr=subprocess.PIPE, text=True, timeout=30)
        assert result.returncode == 1 and "cannot write the output" in result.stderr


def test_a_stream_is_a_line_an_item_and_ends_when_its_reader_leaves(address):
    assert run("call", address, "t.S.count", "3").stdout == "0\n1\n2\n"
    head = subprocess.run(["sh", "-c", '"$0" call "$1" t.S.count 2000000000 | head -n 2', BYNAME,
                           address], capture_output=True, text=True, timeout=30)
    assert (head.stdout, head.stderr) == ("0\n1\n", "")


def test_items_are_written_from_words_or_standard_input(address):
    assert run("call", address, "t.S.sum", "1", "02", "3").stdout == "6\n"
    assert run("call", address, "t.S.sum", stdin="\ufeff1\r\n\r\n2 3").stdout == "6\n"
    assert "INVALID_ARGUMENT" in run("call", address, "t.S.repeat", stdin='{"sku":', code=67).stderr


def test_a_conversation_answers_each_item_and_ends_with_the_call(address):
    with subprocess.Popen([BYNAME, "call", address, "t.S.repeat", "--timeout", "30s"], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for sku in ("A1", "B2"):
            print(json.dumps({"sku": sku}, indent=2), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["sku"] == sku
        print('{"count": -1}', file=process.stdin, flush=True)
        assert process.wait(timeout=PATIENCE) == 75
