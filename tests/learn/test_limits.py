"""A job past a learner's limit is refused within a small cap on memory and time."""

import numpy as np
import pytest
from capped import capped_diav, refusal


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")

    def write(name, rows):
        header = ",".join([*(f"a{at}" for at in range(rows.shape[1] - 1)), "class"])
        np.savetxt(folder / name, rows, "v%d", ",", header=header, comments="")

    random = np.random.default_rng(0)
    write("long.csv", random.integers(0, [*[50] * 6, 2], (110_000, 7)))
    write("classes.csv", np.column_stack([random.integers(0, 3, 4004), np.arange(4004) // 4]))
    write("wide.csv", random.integers(0, 2, (30, 1501)))
    return folder


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("learn classes.csv", "1,001 different values"),
        ("learn long.csv --learner svm", "100,000"),
        ("learn long.csv --learner genetic --population 100000", "population"),
        ("learn long.csv --learner mlp --hidden 4096,4096,4096", "weights"),
        ("learn long.csv --learner psop --runs 1000000000", "10,000"),
        ("learn long.csv --learner forest --trees 1000000000", "trees"),
        ("learn long.csv --maxstar 1000000000", "maxstar"),
        ("learn long.csv --cv 2 --jobs 100000", "1,024"),
        ("star long.csv", "20,000"),
        ("gaps wide.csv --depth 6", "combinations"),
        ("explain class long.csv --cells 1000000000", "4,096"),
    ],
)
def test_a_job_past_a_limit_is_refused(folder, monkeypatch, line, limit):
    monkeypatch.chdir(folder)
    assert limit in refusal(*line.split(), gigabytes=1, seconds=30)


def test_a_table_whose_space_has_no_end_is_learned_and_drawn(folder, monkeypatch):
    monkeypatch.chdir(folder)
    done = capped_diav("learn", "wide.csv", "--learner", "tree", "-o", "wide.svg", gigabytes=1)
    assert "1,500 attributes" in done.stdout, done.stderr
    assert (folder / "wide.svg").exists()
