"""What a web page may and may not do. Foreign names appear only in headers."""

import time
from email.utils import format_datetime, parsedate_to_datetime

import pytest
from curl_client import Curl
from server_process import ServerProcess

PATH = "/rpc/test.Calls.run"
PREFLIGHT = ["-X", "OPTIONS", "-H", "access-control-request-method: POST", "-H",
             "access-control-request-headers: content-type, x-team"]


@pytest.fixture(scope="module")
def opened_server():
    with ServerProcess("fixture_server", "--allow-origin", "https://App.example/", "--allow-host",
                       "rpc.example") as running:
        yield running


@pytest.fixture
def opened(opened_server, http_version):
    return Curl(opened_server.address, http_version)


@pytest.mark.parametrize("content_type", [
    "", "text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"])
def test_only_a_browsers_body_must_be_declared_as_json(curl, content_type):
    before = curl.call("test.Calls.runs").json
    for sign in f"origin: http://{curl.address}", "sec-fetch-site: cross-site":
        response = curl.post(PATH, {}, sign, content_type=content_type)
        assert (response.status, curl.call("test.Calls.runs").json) == (415, before)
        assert "application/json" in response.json["error"]["message"]
    assert curl.post(PATH, {}, content_type=content_type).status == 200


def test_an_allowed_origin_can_read_why_its_head_was_refused(opened):
    response = opened.post(PATH, {}, "note: " + "x" * 20_000, "origin: https://app.example")
    assert response.status == 431 and "--max-header-bytes" in response.json["error"]["message"]
    assert response.headers["access-control-allow-origin"] == "https://app.example"


def test_every_response_has_a_date(curl):
    for response in [curl.post(PATH, {}), curl.fetch("/nowhere"),
                     curl.call("test.Streams.count", [1])]:
        date = parsedate_to_datetime(response.headers["date"])
        assert response.headers["date"] == format_datetime(date, usegmt=True)
        assert abs(time.time() - date.timestamp()) < 600


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1"])
def test_another_origin_is_refused(curl, origin):
    for response in (curl.post(PATH, {}, f"origin: {origin}"),
                     curl.fetch(PATH, *PREFLIGHT, "-H", f"origin: {origin}")):
        assert response.status == 403
        assert "--allow-origin" in response.text
        assert "access-control-allow-origin" not in response.headers


def test_the_servers_own_origin_may_call(curl):
    assert curl.post(PATH, {}, f"origin: http://{curl.address}").status == 200


def test_an_allowed_origin_gets_cors_headers_also_on_errors(opened):
    origin = "origin: https://app.example"
    preflight = opened.fetch(PATH, *PREFLIGHT, "-H", origin)
    assert preflight.headers["access-control-allow-headers"] == "content-type, x-team"
    responses = [preflight, opened.post(PATH, {}, origin), opened.call("nope", {}, origin),
                 opened.call("test.Streams.count", [1], origin)]
    assert [response.status for response in responses] == [204, 200, 404, 200]
    for response in responses:
        assert response.headers["access-control-allow-origin"] == "https://app.example"
    assert opened.post(PATH, {}, origin + ".other.example").status == 403


@pytest.mark.parametrize("host, status", [
    ("LocalHost:80", 200), ("[::1]:80", 200), ("127.0.0.1", 200), ("rpc.example", 403),
    ("localhost.other.example", 403), ("127.0.0.1.other.example", 403)])
def test_a_loopback_listener_checks_the_host(curl, host, status):
    response = curl.post(PATH, {}, f"host: {host}", f"origin: http://{host}")
    assert response.status == status
    assert status == 200 or "--allow-host" in response.text


def test_the_admin_listener_checks_the_host_too(server):
    admin = Curl(server.admin_address, "--http1.1")
    assert admin.fetch("/metrics", "-H", "host: rpc.example").status == 403


def test_an_allowed_host_is_served(opened):
    assert opened.post(PATH, {}, "host: rpc.example:8080").status == 200
    assert opened.post(PATH, {}, "host: other.example").status == 403


def test_a_star_allows_every_origin_and_host():
    with ServerProcess("fixture_server", "--allow-origin", "*", "--allow-host", "*") as running:
        curl = Curl(running.address, "--http1.1")
        assert curl.post(PATH, {}, "host: a.example", "origin: https://b.example").status == 200
