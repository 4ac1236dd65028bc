"""Follows a page's examples as its reader would: in order, in one folder, against real servers."""

import contextlib
import io
import json
import os
import pty
import re
import subprocess
from pathlib import Path

import byname
from pages import Block
from server_process import BUILD, PATIENCE, ROOT, ServerProcess, free_address
from token_issuer import ISSUER, TokenIssuer

NODE_MODULES = ROOT / "tests/node_modules"
CONDA_PREFIX = os.environ.get("BYNAME_CONDA_PREFIX", ROOT / "build/conda")
PATH = f"{BUILD}/bin:{NODE_MODULES}/.bin:{os.environ['PATH']}:{CONDA_PREFIX}/bin"
#: An example calls the program whose package it names, or else the demo.
PROGRAMS = {"sql": "byname-sqlite", "linear": "byname-solver", "notes": "byname-notes",
            "numbers": "manual_numbers"}
PACKAGE = re.compile(rf"\b({'|'.join(PROGRAMS)})\.[A-Z]")
#: In Python and JavaScript, a comment on a line that prints says what it prints.
PRINTED = re.compile(r"(?:print|console\.log)\(.*?  (?:#|//) (.*)")
#: In a console block, a command goes on after a backslash and inside single quotes.
COMMAND = re.compile(r"^\$ ((?:'[^']*'|\\\n|[^'\n])*)\n", re.M)
NEXT_COMMAND = "\x1e"


def assert_shown(shown: str, printed: str) -> None:
    """A page may wrap and indent what is printed, and put … for any part of it."""
    pattern = ".*".join(re.escape("".join(part.split())) for part in shown.split("…"))
    assert re.fullmatch(pattern, "".join(printed.split())), f"shown:\n{shown}\nprinted:\n{printed}"


def waiting_for_server(command: str) -> str:
    """A reader sees a server in the background start before typing the next command."""
    if not command.endswith("&"):
        return command
    return (f": > server.log; {command[:-1]} >> server.log 2>&1 &\n"
            "until grep -q 'Listening on' server.log; do\n"
            "  kill -0 $! || { cat server.log; exit 1; }; sleep 0.02\n"
            "done")


class Reader(contextlib.ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.servers: dict[str, ServerProcess] = {}
        self.env = {**os.environ, "no_proxy": "*", "NO_COLOR": "1", "BUF_CACHE_DIR": str(folder),
                    "PATH": PATH}

    def server_for(self, block: Block) -> ServerProcess:
        """Each program is started once, and keeps its state from one example to the next."""
        named = PACKAGE.search(block.text)
        program = PROGRAMS[named[1]] if named else "byname-demo"
        if program not in self.servers:
            words = []
            if program == "byname-notes":
                issuer = TokenIssuer(self.folder)
                self.env["TOKEN"] = issuer.token()
                words = [issuer.public_key, ISSUER]
            self.servers[program] = self.enter_context(
                ServerProcess(program, *words, cwd=self.folder))
        return self.servers[program]

    def text_of(self, block: Block) -> str:
        """The example, with free loopback ports in place of the usual two."""
        if "byname-demo" in block.text:
            address, admin = free_address(), free_address()
            self.env |= {"BYNAME_LISTEN": address, "BYNAME_ADMIN_LISTEN": admin}
        else:
            server = self.server_for(block)
            address, admin = server.address, server.admin_address
        text = block.text.replace("--listen :50051", "--listen localhost:50051")
        return (text.replace("localhost:50051", address).replace("localhost:9464", admin)
                .replace(":50051", ":" + address.partition(":")[2]))

    def run(self, *words: object, **options: object) -> str:
        done = subprocess.run(list(map(str, words)), cwd=self.folder, env=self.env, text=True,
                              capture_output=True, timeout=8 * PATIENCE, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def in_terminal(self, script: str) -> str:
        """What a script prints. The servers that it starts end with it."""
        screen, terminal = pty.openpty()
        script = f"trap 'kill -KILL $(jobs -p) 2> /dev/null; wait 2> /dev/null' EXIT\n{script}"
        shell = subprocess.Popen(["timeout", str(4 * PATIENCE), "bash", "-c", script],
                                 stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal,
                                 cwd=self.folder, env=self.env, start_new_session=True)
        os.close(terminal)
        printed = b""
        # Reading fails once nothing has the terminal open.
        with shell, open(screen, "rb", buffering=0) as output, contextlib.suppress(OSError):
            while piece := output.read(4096):
                printed += piece
        return re.sub(r"\x1b\[[\d;]*m", "", printed.decode())

    def console(self, block: Block) -> None:
        """Each command prints what the page shows under it."""
        _, *parts = COMMAND.split(self.text_of(block))
        commands, shown = parts[::2], parts[1::2]
        assert commands
        script = "".join(f"{waiting_for_server(command)}\nprintf '{NEXT_COMMAND}'\n"
                         for command in commands)
        *printed, rest = self.in_terminal(script).split(NEXT_COMMAND)
        assert len(printed) == len(shown), rest
        for pair in zip(shown, printed):
            assert_shown(*pair)

    def sh(self, block: Block) -> None:
        self.run("bash", "-eo", "pipefail", "-c", self.text_of(block))

    def python(self, block: Block) -> None:
        text, printed = self.text_of(block), io.StringIO()
        address = self.server_for(block).address
        with byname.connect(address, token=self.env.get("TOKEN")) as client:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(compile(text, str(block), "exec"),
                     {"byname": byname, "client": client,
                      "print": lambda *values: print(*values, file=printed)})
        assert printed.getvalue().splitlines() == PRINTED.findall(text)

    def js(self, block: Block) -> None:
        printed = self.run("node", "--input-type=module", input=self.text_of(block))
        assert printed.splitlines() == PRINTED.findall(block.text)

    def promql(self, block: Block) -> None:
        """The query parses, and the server has each metric that it names."""
        rules = {"groups": [{"name": "page", "rules": [{"record": "query", "expr": block.text}]}]}
        (self.folder / "rules.yml").write_text(json.dumps(rules))
        self.run("promtool", "check", "rules", "rules.yml")
        served = set(re.findall(r"^\w+", self.server_for(block).metrics_text(), re.M))
        assert set(re.findall(r"byname_\w+", block.text)) <= served

    def typescript(self, blocks: list[Block]) -> None:
        """Each example is a module beside its server's api.ts. One run of tsc compiles them all."""
        (self.folder / "package.json").write_text('{"type":"module"}')
        sources = []
        for block in blocks:
            text, address = self.text_of(block), self.server_for(block).address
            if "const client" not in text:
                text = ("import { connect } from './api.js';\n"
                        f"const client = connect('{address}');\n{text}")
            folder = self.folder / address.partition(":")[2]
            self.run("byname", "schema", address, "--typescript", "--out", folder)
            sources.append(folder / f"{block.name}.ts")
            sources[-1].write_text(text)
        self.run("tsc", "--strict", "--skipLibCheck", "--typeRoots", "none", "--target", "es2022",
                 "--lib", "esnext,dom", "--module", "nodenext", *sources)
        for block, source in zip(blocks, sources):
            printed = self.run("node", source.with_suffix(".js"))
            assert printed.splitlines() == PRINTED.findall(block.text), block
