from pathlib import Path

import pytest

SECTION_7 = "show robots.rs --examples robots-training.examples --truth robots-target.rules"


def test_the_manuals_session(cli):
    counts = cli(f"{SECTION_7} --learned robots-learned.rules --json")
    expected = {"cells": 432, "rows": 18, "columns": 24, "omission": 36, "commission": 48, "ambiguous": 0}
    assert counts | expected | {"impossible": 0} == counts
    assert "Total error: 84" in cli(f"{SECTION_7} --learned robots-learned.rules --errors total")


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_pictures(cli, ending, start):
    cli(f"{SECTION_7} --only positive --theme grey --no-grid --rows bs,hs --outline [jc=red] -o out.{ending}")
    assert Path(f"out.{ending}").read_bytes().startswith(start)


def test_ambiguity_and_classes(cli):
    assert cli("show robots.rs --examples robots-multiclass.examples --json")["ambiguous"] == 1
    assert "Class4" in cli("show robots.rs --classes robots-multiclass.examples")


def test_files_are_known_by_content_and_a_model_is_a_concept(cli):
    Path("robots.rs").rename("space.csv")
    Path("robots-target.rules").rename("target.data")
    cli("learn robots-training.examples --strict --save model.json")
    counts = cli("show space.csv --truth robots-training.examples --learned model.json --json")
    assert (counts["target"], counts["omission"]) == (5, 0)
    assert cli("show space.csv --truth target.data --json")["target"] == 84


def test_examples_from_a_table(cli):
    Path("t.csv").write_text("x3,x2,x1,x0,result\n0,0,0,1,good\n0,0,0,1,bad\n")
    assert cli("show bin4.rs --examples t.csv --json")["ambiguous"] == 1
    Path("t.csv").write_text("x3,x2,x1,x0,result\n0,0,0,1,good\n0,0,7,1,bad\n")
    assert "t.csv, line 3: '7' is not a value of 'x1'" in cli("show bin4.rs --examples t.csv", status=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--truth [hs=rond]", "Did you mean 'round'"),
        ("--truth [jcc=red]", "Did you mean 'jc'"),
        ("--truth absent.rules", "absent.rules: cannot be read"),
        ("--learned robots-multiclass.examples", "several"),
        ("--rows hs,bss", "Did you mean 'bs'"),
        ("--errors total", "Give both"),
        ("--slice ti", "one value"),
        ("--slice ti=yes --slice ti=no", "one value"),
        ("--resolution big", "600x800"),
        ("--pixels", "-o picture.png"),
        ("--project absent.rs", "absent.rs: cannot be read"),
    ],
)
def test_mistakes(cli, options, message):
    assert message in cli(f"show robots.rs {options}", status=2)


FIGURE_10 = "show robots.rs --examples robots-figure10.examples"
PARITY = "; ".join(
    "".join(f"[x{at}={cell >> at & 1}]" for at in range(4)) for cell in range(16) if cell.bit_count() % 2
)


def cells_drawn(text):
    return "".join(line[line.index("┃") :] for line in text.splitlines() if "┃" in line)


def test_figure_10b_removes_an_attribute(cli):
    line = f"{FIGURE_10} --project robots-no-jc.rs"
    counts = cli(f"{line} --json")
    assert (counts["cells"], counts["ambiguous"], counts["impossible"]) == (108, 0, 0)
    assert cells_drawn(cli(line)).count("+") == 3
    assert cli(line).startswith("Robots; ")


@pytest.mark.parametrize("first", ["", "--project robots-no-jc.rs"])
def test_figure_10c_merges_values(cli, first):
    line = f"{FIGURE_10} {first} --project robots-merged-hs.rs"
    counts = cli(f"{line} --json")
    assert (counts["cells"], counts["ambiguous"]) == (72, 1)
    only = "--slice Hs=x --slice bs=square --slice sm=yes --slice ho=flag --slice ti=no"
    assert cells_drawn(cli(line)).count("±") == cells_drawn(cli(f"{line} {only}")).count("±") == 1


@pytest.mark.parametrize("theme", ["colour", "grey"])
def test_figure_11_has_impossible_cells(cli, theme):
    line = f"show bin4.rs --truth '{PARITY}' --project bin4-expanded.rs --theme {theme}"
    counts = cli(f"{line} --json")
    assert (counts["cells"], counts["impossible"], counts["target"], counts["partly"]) == (32, 16, 8, 0)
    assert cells_drawn(cli(line)).count("×") == 16


def test_figure_12_exchanges_attributes(cli):
    line = f"show bin4.rs --truth '{PARITY}' --project xor.rs"
    for more, cells, target in ("", 9, 4), ("--project ca.rs", 5, 2):
        counts = cli(f"{line} {more} --json")
        assert (counts["cells"], counts["target"]) == (cells, target)
        assert counts["ambiguous"] == counts["partly"] == counts["impossible"] == 0
    for value in range(5):
        assert ("░" in cells_drawn(cli(f"{line} --project ca.rs --slice ca={value}"))) == (value in (1, 3))


def test_cells_partly_inside(cli):
    line = "show robots.rs --truth robots-target.rules --project robots-no-jc.rs"
    assert cli(f"{line} --json")["partly"] == cells_drawn(cli(line)).count("◧") == 36


def test_a_window_of_a_vast_space(cli):
    Path("vast.rs").write_text(f"vast ({'2 ' * 140})")
    text = cli("show vast.rs --truth [x140=1] --window 2^69:+4,0:8")
    assert f"Rows {2**69:,} to" in text
    assert "target concept (16 cells)" in text
    assert "--window" in cli("show vast.rs --pixels -o a.png", status=2)
    cli("show vast.rs --window 2^69:+4,0:8 --pixels -o a.png")
    assert Path("a.png").read_bytes()[16:24] == bytes([0, 0, 0, 8, 0, 0, 0, 4])


def test_a_large_table_is_summarised_and_counted_whole(cli):
    rows = (",".join("ab"[row >> at % 5 & 1] for at in (*range(20), 2)) for row in range(64))
    Path("t.csv").write_text("\n".join([",".join(f"c{at}" for at in range(20)) + ",class", *rows]))
    assert cli("show t.csv --json")["cells"] == 2**20
    assert "of 20 attributes shown" in cli("show t.csv -o -")


def test_a_slice_may_be_written_as_a_rule(cli):
    assert cli('show robots.rs --slice "[ti=yes][sm=no]"') == cli(
        "show robots.rs --slice ti=yes --slice sm=no"
    )
