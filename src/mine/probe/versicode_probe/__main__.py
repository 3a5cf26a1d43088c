"""usage: python -S -m versicode_probe REQUEST.json REPORT.json"""

from __future__ import annotations

import importlib
import json
import os
import site
import sys
import warnings
from typing import Any

from . import examples, modules
from .objects import Catalogue
from .watch import watch


def main(request_path: str, report_path: str) -> None:
    with open(request_path, encoding="utf-8") as file:
        request = json.load(file)
    # Some modules parse the command line when they are imported.
    del sys.argv[1:]
    site.addsitedir(request["site_packages"])
    warnings.simplefilter("ignore")
    namespace: dict[str, Any] = {}
    exec(request["examples"]["setup"], namespace)
    # A library that can't be imported at all is a broken environment, not an empty library.
    errors = [watch(importlib.import_module, name).error for name in request["import_names"]]
    if errors and errors[0] is not None and all(errors):
        raise errors[0]

    catalogue = Catalogue(request["import_names"], request["site_packages"])
    report = {
        "modules": modules.describe_all(request["modules"], catalogue),
        "observations": examples.run_all(request["examples"], namespace, catalogue),
        "objects": catalogue.finish(),
    }
    with open(report_path, "w", encoding="utf-8") as file:
        json.dump(report, file)
    # A thread that some import started must not keep the process alive.
    os._exit(0)


main(*sys.argv[1:])
