"""The peers and the inputs, fetched by pip and kept in one folder between runs."""

import json
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PEERS = ["ruff==0.17.8", "ty==1.5.0", "griffe==2.4.1"]
PINS = ["numpy==1.26.4", "pandas==2.1.4", "scipy==1.11.4"]
# Libraries that are not bundled, each with a line of correct code.
UNBUNDLED = {
    "beautifulsoup4==4.12.3": "import bs4; bs4.BeautifulSoup('<p>', 'lxml').find_all('p')",
    "lxml==5.2.2": "import lxml.html; lxml.html.fromstring('<p>')",
    "nltk==3.9.1": "import nltk; nltk.word_tokenize('a b')",
    "openpyxl==3.1.5": "import openpyxl; openpyxl.Workbook().save('a.xlsx')",
    "redis==5.0.8": "import redis; redis.Redis(host='localhost').get('a')",
    "rich==13.7.1": "import rich.console; rich.console.Console().print('a')",
    "statsmodels==0.14.2": "import statsmodels.api as sm; sm.OLS([1], [1]).fit()",
    "tornado==6.4.1": "import tornado.web; tornado.web.Application([]).listen(80)",
}
OPEN_FILE = "statsmodels/discrete/discrete_model.py"
TASK_FILE_BYTES = 200_000_000


def pip(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*command, *arguments], check=True)


def environment(folder: Path, packages: list[str]) -> None:
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip("--python", folder, "install", "--no-compile", "--only-binary=:all:", *packages)


@dataclass
class Inputs:
    folder: Path

    def is_missing(self, name: str) -> bool:
        """Clears away what an interrupted run left of it."""
        if (self.folder / f"{name}.done").exists():
            return False
        shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / name).mkdir(parents=True)
        return True

    def done(self, name: str) -> Path:
        (self.folder / f"{name}.done").touch()
        return self.folder / name

    def peer(self, program: str) -> Path:
        if self.is_missing("peers"):
            environment(self.folder / "peers", PEERS)
        return self.done("peers") / "bin" / program

    def project(self) -> Path:
        """The sources of statsmodels, with its pins installed beside them."""
        project = self.folder / "project"
        if self.is_missing("project"):
            pip("install", "--no-deps", "--no-compile", "--target", project, "statsmodels==0.14.1")
            environment(project / ".venv", PINS)
            (project / "requirements.txt").write_text("\n".join(PINS))
        return self.done("project")

    def ten_projects(self) -> Path:
        if self.is_missing("ten"):
            source, copies = self.project(), self.folder / "ten"
            for file in (source / "statsmodels").rglob("*.py"):
                for number in range(10):
                    copy = copies / f"copy{number}" / file.relative_to(source)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, copy)
            shutil.copy(source / "requirements.txt", copies)
        return self.done("ten")

    def pandas(self, *, has_tests: bool) -> Path:
        """A project with the files of a pandas wheel."""
        name = "pandas" if has_tests else "pandas-without-tests"
        project = self.folder / name
        if self.is_missing(name):
            environment(project / ".venv", ["--no-deps", PINS[1]])
            site = next(project.glob(".venv/lib/*/site-packages"))
            # As a build from a folder it is read, though the database has this release.
            (next(site.glob("pandas-*")) / "direct_url.json").write_text('{"dir_info": {}}')
            (project / "main.py").write_text("import pandas\npandas.DataFrame.append\n")
            if not has_tests:
                shutil.rmtree(site / "pandas/tests")
        return self.done(name)

    def unbundled(self) -> Path:
        """A project that imports eight libraries with no data. Only mistake.py has a finding."""
        project = self.folder / "unbundled"
        project.mkdir(parents=True, exist_ok=True)
        # statsmodels fails under the newest releases of these, which are bundled.
        pins = [*UNBUNDLED, "pandas==2.2.3", "scipy==1.14.1"]
        (project / "requirements.txt").write_text("\n".join(pins))
        (project / ".python-version").write_text(platform.python_version())
        (project / "main.py").write_text("\n".join(UNBUNDLED.values()))
        (project / "mistake.py").write_text("from rich.console import RenderGroup")
        return project

    def task_file(self) -> Path:
        """The starter suite over and over, with each task's answer as the model's output."""
        if self.is_missing("tasks"):
            files = sorted((CHECKOUT / "data/suite").glob("*.json"))
            tasks = [task for file in files for task in json.loads(file.read_bytes())["data"]]
            with (self.folder / "tasks/tasks.json").open("w") as out:
                written = out.write('{"data": [')
                for number, task in enumerate(cycle(task for task in tasks if "answer" in task)):
                    record = {**task, "id": f"task{number}", "model_output": [task["answer"]]}
                    written += out.write(("," if number else "") + json.dumps(record))
                    if written >= TASK_FILE_BYTES:
                        break
                out.write("]}")
        return self.done("tasks") / "tasks.json"
