"""Runs `pip download` until pip opens the sdist, then copies that file and ends the process.

pip has no option that keeps an sdist without building it. Usage: DESTINATION PIP-ARGUMENT...
"""

import os
import runpy
import shutil
import sys

ENDINGS = (".tar.gz", ".tgz", ".zip", ".tar.bz2")
destination = sys.argv.pop(1)


def copy_and_stop(event: str, arguments: "tuple[object, ...]") -> None:
    if event != "open":
        return
    path, mode = str(arguments[0]), arguments[1]
    # Python opens an archive on its search path too, and the copy opens the sdist again.
    if mode != "r" or not path.endswith(ENDINGS) or path in sys.path or os.path.exists(destination):
        return
    os.mkdir(destination)
    shutil.copyfile(path, os.path.join(destination, os.path.basename(path)))
    os._exit(0)


sys.addaudithook(copy_and_stop)
runpy.run_module("pip", run_name="__main__", alter_sys=True)
