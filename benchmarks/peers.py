"""Rule learners on fixed splits: diav, C5.0 (R's C50 package) and Weka's JRip.

`Rscript` and `java` are found on PATH. `DIAV_RSCRIPT` and `DIAV_WEKA_JAR` name other places.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import diav
from diav.core.column import Column

Tests = Sequence[NDArray[np.bool_]]
"""For each split, which rows are held out."""


class Score(NamedTuple):
    accuracy: float
    rules: float
    conditions: float
    seconds: float
    log_loss: float = float("nan")


Runner = Callable[[diav.Examples, Tests], list[Score] | None]
"""Gives a score for each split, or None if the learner is not installed."""


def log_loss(true_class_shares: NDArray[np.float64]) -> float:
    """In nats, with probabilities kept from zero so that one sure mistake is not infinite."""
    return float(-np.log(np.maximum(true_class_shares, 1e-6)).mean())


def run_diav(examples: diav.Examples, tests: Tests) -> list[Score]:
    """The time is that of `fit` on a data frame of text and numbers, so it includes encoding."""
    frame = examples.to_pandas()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    scores = []
    for test in [tests[0], *tests]:
        train_X, train_y = X[~test], y[~test]
        started = time.perf_counter()
        model = diav.AQClassifier().fit(train_X, train_y)
        seconds = time.perf_counter() - started
        truth = y[test].to_numpy()[:, None] == model.classes_
        loss = log_loss((model.predict_proba(X[test]) * truth).sum(axis=1))
        scores.append(
            Score(model.score(X[test], y[test]), len(model.rules_), model.n_conditions_, seconds, loss)
        )
    return scores[1:]


_C50 = """
suppressMessages(library(C50))
folder <- commandArgs(TRUE)[1]
table <- read.csv(file.path(folder, "table.csv"), stringsAsFactors = TRUE, na.strings = c("", "?"))
tests <- read.csv(file.path(folder, "tests.csv"), header = FALSE)
y <- table[[ncol(table)]]
x <- Filter(function(column) length(unique(column)) > 1, table[-ncol(table)])
for (test in tests) {
  train_x <- x[test == 0, , drop = FALSE]
  seconds <- system.time(model <- C5.0(train_x, y[test == 0], rules = TRUE), gcFirst = FALSE)[["elapsed"]]
  counts <- regmatches(model$rules, gregexpr('conds="[0-9]+"', model$rules))[[1]]
  sizes <- as.integer(gsub("\\\\D", "", counts))
  held <- x[test == 1, , drop = FALSE]
  shares <- predict(model, held, type = "prob")[cbind(seq_len(nrow(held)), as.integer(y[test == 1]))]
  right <- mean(predict(model, held) == y[test == 1])
  cat(right, length(sizes), sum(sizes), seconds, -mean(log(pmax(shares, 1e-6))), "\\n")
}
"""


@cache
def rscript_with(package: str) -> str | None:
    """The path of `Rscript`, if it is there and has a package."""
    rscript = shutil.which(os.environ.get("DIAV_RSCRIPT", "Rscript"))
    works = (
        rscript and not subprocess.run([rscript, "-e", f"library({package})"], capture_output=True).returncode
    )
    return rscript if works else None


def run_c50(examples: diav.Examples, tests: Tests) -> list[Score] | None:
    """The time is that of `C5.0(x, y, rules = TRUE)` on a data frame of factors and numbers."""
    if not (rscript := rscript_with("C50")):
        return None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        diav.write_table(_plainly_named(examples), folder / "table.csv")
        np.savetxt(folder / "tests.csv", np.transpose(tests), "%d", ",")
        (folder / "run.R").write_text(_C50)
        lines = _output([rscript, str(folder / "run.R"), name]).splitlines()
    return [Score(*map(float, line.split())) for line in lines]


def weka(name: str) -> list[str] | None:
    """The command that runs one of Weka's classes, if it is installed."""
    jar = Path(os.environ.get("DIAV_WEKA_JAR", "/usr/share/java/weka.jar"))
    return ["java", "-cp", str(jar), f"weka.{name}"] if shutil.which("java") and jar.is_file() else None


def weka_output(classifier: str, examples: diav.Examples, tests: Tests) -> list[str] | None:
    """What a Weka classifier prints for each split."""
    if not (command := weka(f"classifiers.{classifier}")):
        return None
    examples = _plainly_named(examples)
    outputs = []
    with tempfile.TemporaryDirectory() as name:
        train, held = Path(name) / "train.arff", Path(name) / "test.arff"
        for test in tests:
            diav.write_table(examples.take(~test), train)
            diav.write_table(examples.take(test), held)
            outputs.append(_output([*command, "-t", str(train), "-T", str(held)]))
    return outputs


def weka_score(output: str, rules: float, conditions: float) -> Score:
    """The accuracy and Weka's own time for building the model."""
    right = re.findall(r"Correctly Classified Instances\s+\S+\s+([\d.]+)", output)[-1]
    seconds = re.findall(r"Time taken to build model: ([\d.]+)", output)
    return Score(float(right) / 100, rules, conditions, float(seconds[0]) if seconds else float("nan"))


def run_jrip(examples: diav.Examples, tests: Tests) -> list[Score] | None:
    outputs = weka_output("rules.JRip", examples, tests)
    if outputs is None:
        return None
    rules = [re.findall(r"(?m)^(\(.*) =>", output) for output in outputs]
    return [weka_score(o, len(r), "".join(r).count("(")) for o, r in zip(outputs, rules, strict=True)]


RUNNERS: dict[str, Runner] = {"diav": run_diav, "C5.0": run_c50, "JRip": run_jrip}


def _output(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _plainly_named(examples: diav.Examples) -> diav.Examples:
    """The same table with names and words that no peer can stumble over."""

    def plain(column: Column, name: str) -> Column:
        if column.attribute.numbers is not None and name != "y":
            return Column(diav.Attribute.numeric(name), column.numbers())
        return Column.from_codes(
            name, [f"v{code}" for code in range(len(column.attribute.values))], column.data
        )

    columns = tuple(plain(column, f"a{index}") for index, column in enumerate(examples.columns))
    return diav.Examples(columns, plain(examples.labels, "y"))
