"""Fills fuzz/corpus with the samples that the tests and the data hold."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(\w+)[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUST_STRING = re.compile(r'r#"(.*?)"#|"((?:[^"\\]|\\.)*)"', re.DOTALL)
FILE_NAME = re.compile(r"[\w/-]*(\.[a-z-]{2,}|Pipfile)")


def texts(pattern: str) -> Iterator[str]:
    for path in sorted(ROOT.glob(pattern)):
        yield path.read_text(encoding="utf-8")


def blocks(language: str) -> Iterator[str]:
    for page in texts("tests/**/*.md"):
        yield from (code for own, code in BLOCK.findall(page) if own == language)


def rust_strings(pattern: str) -> Iterator[str]:
    for source in texts(pattern):
        for raw, escaped in RUST_STRING.findall(source):
            yield raw or ast.literal_eval(f'"""{escaped} """'.replace("\\u{", "{"))[:-1]


def pin_files() -> Iterator[str]:
    """In a test, a file's text follows its name."""
    name = "requirements.txt"
    for text in [*rust_strings("src/pins/tests/*.rs"), *rust_strings("tests/it/**/spec*.rs")]:
        if FILE_NAME.fullmatch(text):
            name = text.rpartition("/")[2]
        else:
            yield f"{name}\n{text}"
            name = "requirements.txt"
    for rules in texts("data/migrations/*.toml"):
        yield "rules.toml\n" + "[[rule]]".join(rules.split("[[rule]]")[:3])


def tasks() -> Iterator[str]:
    for text in texts("data/suite/*.json"):
        for record in json.loads(text)["data"][:10]:
            outputs = repr([f"<start>{record['description']}\n\x1b<end>", "'\"\U000e0001"])
            yield outputs
            yield json.dumps({**record, "model_output": outputs, "loss": float("nan")}) + "\n"
            yield json.dumps({"data": [record]}, indent=1)


def write(target: str, samples: Iterable[str]) -> None:
    folder = ROOT / "fuzz" / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(samples):
        (folder / f"seed-{number}").write_text(sample, encoding="utf-8")


write("pins", pin_files())
write("python", blocks("py"))
write("library", [*rust_strings("src/mine/reader/tests/*.rs"), *blocks("py")])
write("tasks", tasks())
# One edit for each part. libFuzzer would take long to reach even the length of one.
write("history", [f"{part}@@\x06aaaa" for part in "0123"])
