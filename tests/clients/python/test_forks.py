from callers import output_of


def output_with_client(server, text):
    return output_of(f"import os, sys\nclient = byname.connect({server.address!r})\n{text}")


def test_a_client_that_has_made_no_call_works_on_both_sides_of_a_fork(server):
    assert output_with_client(server, """
child = os.fork()
if child:
    os.wait()
print(client.test.Echo.int8(1 if child else 2))
""") == ["2", "1"]


def test_a_child_of_a_client_in_use_is_refused_at_once_and_leaves_its_parent_alone(server):
    lines = output_with_client(server, f"""
replies = client.test.Streams.count(10_000_000)
next(replies)
if os.fork() == 0:
    for attempt in [lambda: client.test.Echo.int8(1), lambda: next(replies),
                    lambda: byname.connect({server.address!r}).test.Echo.int8(1)]:
        try:
            attempt()
        except byname.FailedPrecondition as error:
            print(error)
    client.close()
    sys.exit(0)
print(os.wait()[1], sum(next(replies) for _ in range(100)), client.test.Echo.int8(1))
""")
    assert ["was forked after" in line for line in lines[:3]] == [True] * 3
    assert lines[3:] == ["0 5050 1"]
