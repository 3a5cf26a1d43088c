"""usage: python -S -m versicode_probe REQUEST.json REPORT.json PROGRESS.txt"""

from __future__ import annotations

import gc
import json
import os
import site
import sys
import traceback
import warnings
from typing import Any

from . import bytecode, examples, modules
from .objects import Catalogue

REFUSED_EVENTS = frozenset(
    "os.exec os.posix_spawn os.system socket.bind socket.connect socket.getaddrinfo "
    "socket.gethostbyaddr socket.gethostbyname socket.sendto subprocess.Popen".split()
)


def restrain(site_packages: str) -> None:
    """Some modules are scripts, which serve, download or rewrite files when they are imported."""

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in REFUSED_EVENTS or (writes and str(arguments[0]).startswith(site_packages)):
            raise PermissionError(f"the audit does not allow {event}")

    if hasattr(sys, "addaudithook"):
        sys.addaudithook(refuse)


def main(request_path: str, report_path: str, progress_path: str) -> None:
    with open(request_path, encoding="utf-8") as file:
        request = json.load(file)
    # Some modules parse the command line when they are imported.
    del sys.argv[1:]
    if request["is_audit"]:
        restrain(request["site_packages"])
    else:
        bytecode.cache_in(request["bytecode"])
    # Nearly all that an import makes stays alive, so looking for garbage only takes time.
    gc.disable()
    site.addsitedir(request["site_packages"])
    warnings.simplefilter("ignore")
    # This comes before the examples, which import more.
    loaded = {} if request["is_audit"] else modules.loaded_by(request["import_names"])
    namespace: dict[str, Any] = {}
    exec(request["examples"]["setup"], namespace)
    if not request["is_audit"]:
        # A library that can't be imported at all is a broken environment, not an empty library.
        errors = [modules.try_import(name) for name in request["import_names"]]
        if errors and errors[0] is not None and all(errors):
            raise errors[0]

    catalogue = Catalogue(request["import_names"], request["site_packages"], request["is_audit"])
    imported = modules.import_all(request["modules"], progress_path)
    report = {
        "loaded": loaded,
        "modules": modules.describe_all(request, imported, catalogue),
        "observations": examples.run_all(request["examples"], namespace, catalogue),
        "objects": catalogue.finish(),
    }
    with open(report_path, "w", encoding="utf-8") as file:
        file.write(json.dumps(report))


# A thread that some import started must not keep the process alive.
try:
    main(*sys.argv[1:])
except BaseException:
    traceback.print_exc()
    sys.stderr.flush()
    os._exit(1)
os._exit(0)
