"""One way to make a call through each of our clients, alone and on a pipe.

Each takes an address, a method, its arguments and options, and raises the call's `byname.Error`.
`waits` asks the client to wait for a server that is away.
"""

import asyncio
import subprocess
import sys
from pathlib import Path

import byname
from server_process import program


def _options(waits=False, keepalive=30):
    return {"timeout": 60, "wait_for_ready": waits, "keepalive": keepalive}


def blocking(address, method, *arguments, **options):
    with byname.connect(address, **_options(**options)) as client:
        client[method](*arguments)


def batch(address, method, *arguments, **options):
    with byname.connect(address, **_options(**options)) as client, client.batch() as calls:
        calls[method](*arguments)


def in_asyncio(address, method, *arguments, **options):
    async def main():
        async with byname.connect_async(address, **_options(**options)) as client:
            await client[method](*arguments)

    asyncio.run(main())


def _run_command(words, waits=False, keepalive=30):
    flags = ["--timeout=60s", f"--wait={60 if waits else 0}s", f"--keepalive={keepalive}s"]
    done = subprocess.run([program("byname"), *map(str, words), *flags], text=True, timeout=90,
                          stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode != 0:
        raise byname._errors.error_for(done.returncode - 64, done.stderr, False, False)


def command(address, method, *arguments, **options):
    _run_command(["call", address, method, *arguments], **options)


def command_on_a_pipe(address, method, *arguments, **options):
    """It makes the call three times, one after the other."""
    _run_command(["bench", address, method, *arguments, "--calls=1", "--duration=1h"], **options)


EVERY_CALLER = [blocking, batch, in_asyncio, command, command_on_a_pipe]


def output_of(text):
    """The lines that a Python program prints. In its own process, no other test has used gRPC."""
    done = subprocess.run([sys.executable, "-B", "-u", "-c", f"import byname\n{text}"], text=True,
                          cwd=Path(byname.__file__).parents[1], capture_output=True, timeout=90)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()
