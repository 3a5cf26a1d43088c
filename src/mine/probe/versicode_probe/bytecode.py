"""Compiles each source text once, since most files are the same from one release to the next."""

from __future__ import annotations

import _imp
import marshal
import os
import sys
from hashlib import blake2b
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any


def cache_in(folder: str) -> None:
    """Python's own cache goes by a file's path and time, which are new in every environment."""
    cache = Path(folder, f"{sys.hexversion:x}")
    cache.mkdir(parents=True, exist_ok=True)
    compile_source = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(data, bytes) or kwargs:
            return compile_source(loader, data, path, *args, **kwargs)
        file = cache / blake2b(data, digest_size=16).hexdigest()
        if file.exists():
            code = marshal.loads(file.read_bytes())
            _imp._fix_co_filename(code, str(path))  # type: ignore[attr-defined]
            return code
        code = compile_source(loader, data, path, *args)
        partial = file.with_suffix(f".{os.getpid()}")
        partial.write_bytes(marshal.dumps(code))
        partial.replace(file)
        return code

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]
