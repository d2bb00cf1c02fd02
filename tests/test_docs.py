"""The examples in the manual and in docstrings run."""

import doctest
import importlib
import pkgutil
import re
import shutil
from pathlib import Path

import pytest
from headless import Bench
from sklearn.utils.estimator_checks import check_estimator

import diav
from diav import registry
from diav.cli.main import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(diav.__path__, "diav.") if "__" not in module.name]


def blocks(text):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text)


def page_text(pattern):
    return "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob(pattern))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_page(page, cli, manual):
    shutil.copytree(manual, "examples")
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "page"}
    for language, block in blocks(text):
        if language == "python":
            exec(compile(block, str(page), "exec"), namespace)
        elif language == "sh":
            for line in re.findall(r"(?m)^diav (.*?)(?:\s+#.*)?$", block.replace("\\\n", " ")):
                cli(line)
    for link in re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)[^)]*\)", text):
        assert (page.parent / link).exists(), link


def test_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_every_public_name_resolves():
    assert all(getattr(diav, name) is not None for name in diav.__all__)


def test_the_reference_is_complete():
    assert set(re.findall(r"(?m)^::: diav\.(\w+)$", page_text("api/*.md"))) == set(diav.__all__)
    assert [name for name in COMMANDS if f"`{name}`" not in page_text("commands.md")] == []
    assert [name for name in registry.LEARNERS if f"| `{name}`" not in page_text("learners.md")] == []


def test_the_table_of_algorithms_names_real_files():
    rows = re.findall(r"(?m)`([\w/]+\.py)` \| `([\w/]+\.py)` \|$", page_text("architecture.md"))
    paths = [path for module, test in rows for path in (ROOT / "src/diav" / module, ROOT / "tests" / test)]
    assert len(rows) > 15
    assert [path for path in paths if not path.exists()] == []


def test_the_learner_of_the_manual_works_everywhere(cli, monkeypatch, tmp_path):
    code = "".join(
        block for language, block in blocks(page_text("adding-a-learner.md")) if language == "python"
    )
    (tmp_path / "stump.py").write_text(code, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(
        registry.LEARNERS, "stump", registry.Entry("", "stump:Stump", "stump:StumpClassifier")
    )

    table = "robots-training.examples"
    learned = cli(
        f"learn {table} --learner stump --min-leaf 2 --cv 2 --save m.json --export m.sql -o - --json"
    )
    assert learned["conditions"] == len(learned["rules"]) > 0
    assert list(map(str, diav.load("m.json").rules_)) == learned["rules"]
    assert "stump" in cli(f"compare {table} --learners stump,vote:learners=stump --cv 2")
    assert cli(f"evaluate {table} --learner stump --cv 2 --json")["accuracy"] > 0.5
    assert len(Bench("robots").do("learn", learner="stump")["model"]["rules"]) == len(learned["rules"])
    results = check_estimator(type(diav.load("m.json"))(), on_fail=None, on_skip=None)
    # Those ask for accuracy on numbers, which this learner does not test.
    assert {r["check_name"] for r in results if r["status"] == "failed"} == {"check_classifiers_train"}
