"""Builds acme.history, said.json and fixes.diff with the binary of commit 58976c1.

Run `python make.py BINARY`.
It needs pip, uv and Python 3.11, and no network. No later binary can write these files.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
VERSIONS = ["1.0.0", "1.1.0", "2.0.0"]

COMMON = """
import sys, warnings
from typing import Callable, ContextManager, Dict, Iterator, List, Literal, Tuple, Type
from typing import TypeVar, Union, overload
from os.path import join
from gadget._base import Base
T = TypeVar("T")
__all__ = ["Cart", "Item"]
LIMIT = 3
if sys.platform == "win32":
    def only_on_windows(): ...
for _name in ["made"]:
    globals()[_name] = 1
class Meta(type):
    def registry(cls): ...
class Loose(metaclass=Meta):
    def __getattr__(self, name): return 1
def same(value: T) -> T: return value
def make(kind: Type[T]) -> T: return kind()
def kind() -> Type["Item"]: return Item
def pair() -> Tuple["Item", "Cart"]: return Item(), Cart()
def items() -> List["Item"]: return [Item()]
def each() -> Iterator["Item"]: yield Item()
def by_name() -> Dict[str, "Item"]: return {}
def maybe() -> Union["Item", None]: return None
async def later() -> "Item": return Item()
def opened() -> ContextManager["Item"]: raise OSError
def factory() -> Callable[[], "Item"]: return Item
@overload
def pick(which: Literal["item", 1, True]) -> "Item": ...
@overload
def pick(which: Literal["cart", None]) -> "Cart": ...
def pick(which): return Item() if which == "item" else Cart()
def passes_on(**options): return paint(**options)
def strict(a, /, *rest, b=1, **options):
    if options:
        raise TypeError("unexpected keywords")
def patch(other): other.patched = 1
class Cart(Base):
    def __init__(self, **options):
        super().__init__(**options)
        self.size = 0
    def copy(self: T) -> T: return self
    def first(self): return [Item()][0]
    def again(self, **options): return self.first(**options)
    @classmethod
    def empty(cls, tag=None): return cls()
    @staticmethod
    def rate(day): return 1
"""
BODY = """(prices, tax=0):
    total = 0
    for price in sorted(prices):
        total += price * (1 + tax)
    return round(total, 2)
"""
OWN = {
    "1.0.0": f"""
class Item:
    def old(self): ...
def add_up{BODY}
def fetch(url, retries=1): return url
def gone(): ...
def paint(colour="red", mode="fast", size=1):
    if mode not in ("fast", "slow"):
        raise ValueError(mode)
""",
    "1.1.0": f"""
class Item:
    def old(self):
        warnings.warn("old is deprecated, use `new`", DeprecationWarning)
    def new(self): ...
def add_up{BODY}
def download(url, retries=1): return url
def fetch(url, retries=1):
    warnings.warn("this is deprecated", DeprecationWarning)
    return download(url, retries)
def gone(): ...
def paint(colour=None, mode="fast", size=1, color="red"):
    if colour is not None:
        warnings.warn("colour is deprecated, use `color`", DeprecationWarning)
    if mode == "slow":
        warnings.warn("'slow' is deprecated, use 'exact'", DeprecationWarning)
    if mode not in ("fast", "slow", "exact"):
        raise ValueError(mode)
""",
    "2.0.0": f"""
class Item:
    def new(self): ...
def grand_total{BODY}
def download(url, retries=1): return url
def __getattr__(name):
    if name == "gone":
        raise AttributeError("gone was removed, use `download`")
    raise AttributeError(name)
def paint(color="red", mode="fast", *, size=1):
    if mode not in ("fast", "exact"):
        raise ValueError(mode)
""",
}
EXAMPLES = """setup = "import gadget"
always = ["gadget.Cart().first()"]
[[values]]
candidates = ["fast", "slow", "exact"]
examples = ["gadget.paint(mode=value)"]
"""
NAMES = """Cart Cart.size Cart.empty Item.old Loose.registry made only_on_windows
add_up fetch gone paint strict"""
COMMANDS = [f"api gadget.{name}" for name in NAMES.split()] + [
    f"check --no-cache --pin acme=={version}" for version in VERSIONS
]


def publish(index: Path, version: str) -> None:
    info = f"acme-{version}.dist-info"
    files = {
        "gadget/__init__.py": COMMON + OWN[version],
        "gadget/_base.py": "class Base:\n    def __init__(self, owner=None): ...\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: acme\nVersion: {version}\n"
        "Requires-Python: >=3.8\nRequires-Dist: bolt>=2; python_version < '3.9'\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in files)
    with zipfile.ZipFile(index / f"acme-{version}-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


def main(binary: str, root: Path) -> None:
    for folder in ["index", "team/examples"]:
        (root / folder).mkdir(parents=True)
    for version in VERSIONS:
        publish(root / "index", version)
    releases = ", ".join(
        f"{{ version = '{one}', python = '3.11', date = '2024-01-01' }}" for one in VERSIONS
    )
    (root / "team/libraries.toml").write_text(f"[acme]\nreleases = [{releases}]\n")
    (root / "team/examples/acme.toml").write_text(EXAMPLES)
    (root / "uv.toml").write_text("no-index = true\n")
    project = shutil.copytree(HERE / "project", root / "project")
    variables = os.environ | {
        "VERSICODE_CACHE_DIR": str(root / "cache"),
        "VERSICODE_HISTORIES": str(root / "team/histories"),
        "VERSICODE_INSTALLER": "pip",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(root / "index"),
        "UV_CONFIG_FILE": str(root / "uv.toml"),
        "UV_FIND_LINKS": str(root / "index"),
        "UV_OFFLINE": "1",
    }
    subprocess.run(
        [binary, "db", "build", "--data", "team", "--probe"], cwd=root, env=variables, check=True
    )
    shutil.copy(root / "team/histories/acme.history", HERE)

    def said(command: str) -> object:
        arguments = [binary, *command.split(), "--output-format", "json"]
        output = json.loads(
            subprocess.run(arguments, cwd=project, env=variables, stdout=subprocess.PIPE).stdout
        )
        if command.startswith("api"):
            return output
        return [[one["line"], one["rule"], one["symbol"]] for one in output]

    diff = subprocess.run(
        [binary, "check", "--diff", "--unsafe-fixes"],
        cwd=project,
        env=variables,
        stdout=subprocess.PIPE,
    )
    (HERE / "fixes.diff").write_bytes(diff.stdout)
    lines = [f"{json.dumps(command)}: {json.dumps(said(command))}" for command in COMMANDS]
    (HERE / "said.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
