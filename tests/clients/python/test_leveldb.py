"""The LevelDB example, as its user would drive it."""

import subprocess

import byname
import pytest
from server_process import PATIENCE


@pytest.fixture
def db(start, tmp_path):
    with byname.connect(start("--db", tmp_path, program="byname-leveldb").address) as client:
        yield client.leveldb.DB


def test_binary_keys_are_put_got_and_deleted(db):
    db.put(b"\xff\x00", b"\x80value")
    assert db.get(b"\xff\x00").value == b"\x80value"
    db.delete(b"\xff\x00")
    with pytest.raises(byname.NotFound, match="NotFound"):
        db.get(b"\xff\x00")


def test_a_batch_puts_and_deletes_and_a_scan_streams_in_key_order(db):
    rows = [(b"\xfe" + n.to_bytes(2, "big"), bytes(n % 5)) for n in range(3000)]
    db.batch([*reversed(rows), (b"\xff", b"last"), (rows[0][0], None)])
    assert list(db.scan(b"\xfe")) == rows[1:]
    assert list(db.scan()) == [*rows[1:], (b"\xff", b"last")]


def test_data_outlives_the_server_and_one_folder_has_one_server(start, tmp_path):
    first = start("--db", tmp_path, program="byname-leveldb")
    with byname.connect(first.address) as client:
        client.leveldb.DB.put(b"k", b"v")
    rival = subprocess.run(first.process.args, capture_output=True, text=True, timeout=PATIENCE)
    assert rival.returncode == 1 and "LOCK" in rival.stderr
    first.stop()
    with byname.connect(start("--db", tmp_path, program="byname-leveldb").address) as client:
        assert client.leveldb.DB.get(b"k").value == b"v"
