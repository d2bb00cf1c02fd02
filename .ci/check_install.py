"""Installs diav as a stranger would, in clean environments outside the checkout, and uses it.

Each argument names a way to install it:

  wheel   a wheel, with no extras
  git     the last commit from its git URL, with all extras
  lowest  the checkout with all extras, at the lowest versions that pyproject.toml allows
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path
from urllib.request import Request, urlopen

ROOT = Path(__file__).resolve().parent.parent
TABLE = "examples/robots-training.examples"
NEED_EXTRAS = {
    "chemistry": ["diav", "subdue", "examples/solvents.csv"],
    "dask": ["diav", "learn", TABLE, "--cv", "2", "--cluster", "no address"],
    "notebook": ["python", "-c", "import diav; diav.widget(diav.Diagram(diav.datasets.robots()))"],
    "pandas": ["python", "-c", "import diav; diav.datasets.monks(1).examples.to_pandas()"],
}


class Stranger:
    """An empty environment, and a folder with the examples."""

    def __init__(self, folder: Path) -> None:
        venv.create(folder / "env", with_pip=True)
        shutil.copytree(ROOT / "examples", folder / "examples")
        self.folder, self.programs = folder, folder / "env" / ("Scripts" if os.name == "nt" else "bin")

    def run(self, program: str, *words: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        command = [self.programs / program, *words]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False)
        if check and done.returncode:
            sys.exit(f"{program} {' '.join(words)} failed:\n{done.stderr}")
        return done

    def pip(self, *words: str) -> None:
        self.run("python", "-m", "pip", *words)


def lowest_versions() -> list[str]:
    """A pin at the lower bound of each requirement that a user can get."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    pins = []
    for requirement in project["dependencies"] + [each for name in NEED_EXTRAS for each in extras[name]]:
        bound = re.fullmatch(r"([\w.-]+)[^;]*>=\s*([\w.]+)[^;]*(;.*)?", requirement)
        if bound is None:
            sys.exit(f"pyproject.toml gives {requirement} no lower bound.")
        name, version, marker = bound.groups("")
        pins.append(f"{name}=={version}{marker}")
    return pins


def install(user: Stranger, source: str) -> None:
    if source == "wheel":
        user.pip("wheel", "--no-deps", str(ROOT))
        user.pip("install", "--no-compile", *map(str, user.folder.glob("*.whl")))
    elif source == "git":
        user.pip("install", "--no-compile", f"git+{ROOT.as_uri()}")
        user.pip("install", "--no-compile", "diav[all]")  # As a missing extra's message advises.
    elif source == "lowest":
        user.pip("install", "--no-compile", "--prefer-binary", f"{ROOT}[all]", *lowest_versions())
    else:
        sys.exit(__doc__)


def follow_the_readme(user: Stranger) -> None:
    """Its commands, but for the installation, and its Python."""
    blocks = re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"))
    assert {language for language, _ in blocks} == {"sh", "python"}
    for language, code in blocks:
        if language == "python":
            user.run("python", "-c", code)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("diav "):
                user.run(*shlex.split(line, comments=True))


def read_and_write_formats(user: Stranger) -> None:
    """What depends most on a library's version: encodings, binary tables and vector pictures."""
    (user.folder / "cafes.csv").write_text("place,class\n" + "café,yes\nbar,no\n" * 9, "cp1252")
    user.run("diav", "learn", "cafes.csv", "--save", "cafes.json", "-o", "cafes.svg")
    assert "café" in (user.folder / "cafes.svg").read_text("utf-8")
    for ending in ("parquet", "xlsx"):
        user.run("diav", "predict", "cafes.json", "cafes.csv", "-o", f"cafes.{ending}")
        answers = json.loads(user.run("diav", "predict", "cafes.json", f"cafes.{ending}", "--json").stdout)
        assert answers["predictions"] == ["yes", "no"] * 9, answers


def learn_and_draw(user: Stranger) -> None:
    learned = user.run("diav", "learn", TABLE, "--strict", "--save", "model.json", "-o", "a.png", "--json")
    assert json.loads(learned.stdout)["train_accuracy"] == 1
    assert (user.folder / "a.png").read_bytes().startswith(b"\x89PNG")
    user.run("diav", "predict", "model.json", TABLE, "-o", "answers.xlsx")
    user.run("diav", "explain", "model.json", TABLE, "-o", "why.html")
    fit = "import diav; print(diav.AQClassifier().fit(diav.datasets.planted(50_000).examples).n_conditions_)"
    assert int(user.run("python", "-c", fit).stdout) > 0


def use_the_workbench(user: Stranger) -> None:
    command = [user.programs / "diav", "open", TABLE, "--no-browser", "--json"]
    environment = os.environ | {"XDG_STATE_HOME": str(user.folder)}
    with subprocess.Popen(command, cwd=user.folder, env=environment, stdout=subprocess.PIPE) as server:
        try:
            base, _, token = json.loads(server.stdout.readline())["address"].partition("/?token=")

            def get(path: str, body: bytes | None = None) -> str:
                with urlopen(Request(f"{base}/{path}?token={token}", body), timeout=60) as answer:
                    return answer.read().decode()

            # The page, and every script and style sheet that it leads to.
            waiting, seen = [""], set()
            while waiting:
                found = set(
                    re.findall(r'(?:from |src=|href=)"\.?/?([\w-]+\.(?:js|css))"', get(waiting.pop()))
                )
                waiting += found - seen
                seen |= found
            assert "view.js" in seen, seen
            assert json.loads(get("api/do", b'{"op": "learn"}'))["model"]["rules"]
        finally:
            server.terminate()


def main() -> None:
    if not sys.argv[1:]:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        for source in sys.argv[1:]:
            user = Stranger(Path(scratch, source))
            install(user, source)
            if source == "lowest":
                follow_the_readme(user)
                read_and_write_formats(user)
            learn_and_draw(user)
            use_the_workbench(user)
            for extra, command in NEED_EXTRAS.items():
                done = user.run(*command, check=source != "wheel" and extra != "dask")
                assert (f'pip install "diav[{extra}]"' in done.stderr) == (source == "wheel"), done.stderr
            print(f"Python {sys.version.split()[0]}, {source}: installed, and it works.", flush=True)


main()
