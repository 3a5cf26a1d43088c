"""As much of an editor as it takes to type in one file and ask a server for its diagnostics."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

# Typed a character at a time, so that the file's syntax is broken about half of the time.
STATEMENT = "weights{} = np.asarray(self.exog, dtype=np.float).mean(axis=0)"


class Editor:
    def __init__(self, server: Path, project: Path, file: Path) -> None:
        self.uri, self.version, self.requests = file.as_uri(), 0, 0
        text = file.read_text(encoding="utf-8")
        lines = text.split("\n")
        # A blank line between two statements of a method, past the middle of the file.
        self.line = next(
            number
            for number in range(len(lines) // 2, len(lines))
            if not lines[number] and lines[number + 1].startswith(" " * 8 + "return ")
        )
        start = time.perf_counter()
        self.process = subprocess.Popen(
            [server, "server"],
            cwd=project,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.ask(
            "initialize",
            capabilities={"textDocument": {"diagnostic": {}}},
            rootUri=project.as_uri(),
            workspaceFolders=[{"uri": project.as_uri(), "name": project.name}],
        )
        self.send(method="initialized", params={})
        document = {"uri": self.uri, "languageId": "python", "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})
        self.check()
        self.seconds_to_start = time.perf_counter() - start

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        headers = {}
        while line := self.process.stdout.readline().strip():
            name, _, value = line.partition(b":")
            headers[name.lower()] = value
        return json.loads(self.process.stdout.read(int(headers[b"content-length"])))

    def ask(self, method: str, **params: Any) -> Any:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        while True:
            message = self.receive()
            if "method" not in message:
                return message["result"]
            if "id" in message:
                self.send(id=message["id"], result=None)

    def check(self) -> None:
        document = {"uri": self.uri}
        self.diagnostics = self.ask("textDocument/diagnostic", textDocument=document)["items"]

    def edit(self, start: int, end: int, text: str) -> float:
        """Replaces some columns of the line, and gives the seconds until the diagnostics came."""
        self.version += 1
        began = time.perf_counter()
        place = {
            "start": {"line": self.line, "character": start},
            "end": {"line": self.line, "character": end},
        }
        change = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": place, "text": text}],
        }
        self.send(method="textDocument/didChange", params=change)
        self.check()
        return time.perf_counter() - began

    def keystrokes(self) -> Iterator[float]:
        """Types the statement and deletes it, for ever, with another name each time."""
        for number in count():
            statement = STATEMENT.format(number)
            yield self.edit(0, 0, " " * 8)
            for column, character in enumerate(statement, 8):
                yield self.edit(column, column, character)
            if all(one["range"]["start"]["line"] != self.line for one in self.diagnostics):
                sys.exit(f"{self.process.args!r} saw no mistake in `{statement}`")
            yield self.edit(0, 8 + len(statement), "")

    def megabytes(self) -> float:
        kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])
        return int(kilobytes) * 1024 / 1e6

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
