"""The columns of a table in Chromium."""

# ruff: noqa: F401, F811

import pytest
from browser import chromium, page
from driver import bench
from headless import loans, orchard

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=15_000)


def written(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_doubts_are_settled_by_a_click_each(bench, page, tmp_path):
    bench.start(written(tmp_path, *loans()), "--type", "branch=words")
    question = page.get_by_label("A column in doubt")
    expect(question).to_contain_text("in 'opened' could have the day or the month first")
    bench.click("Dates with the day first")
    bench.click("Numbers such as 1,234.5")
    expect(question).to_be_hidden()
    bench.click("Undo")
    expect(question).to_contain_text("'1,250' in 'amount' could be")
    bench.click("Columns…")
    expect(page.get_by_role("row", name="branch").get_by_role("cell").first).to_have_text("words")
    bench.field("Type of repaid").select_option("Words, whatever they look like")
    bench.field("Use of loan").select_option("Weights")
    expect(page.get_by_role("dialog").get_by_role("alert").first).to_contain_text("'L0'")
    expect(bench.field("Use of loan")).to_have_value("Automatic")
    bench.field("Use of n").select_option("Counts")
    expect(page.get_by_label("Data", exact=True)).to_contain_text("50 no · 100 yes")


def test_a_column_is_found_among_hundreds_and_its_name_stays_text(bench, page, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    rows = [[*(f"c{n}" for n in range(400)), name, "y"]]
    rows += [[*["ab"[n % 2]] * 400, f"0{n + 1}/01/2024", "xy"[n % 2]] for n in range(9)]
    bench.start(written(tmp_path, "wide.csv", "\n".join(map(",".join, rows))))
    expect(page.get_by_label("A column in doubt")).to_contain_text(name)
    bench.click("Columns…")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("50 of 402")
    bench.field("Find a column").fill("doubt")
    bench.field("Find a column").press("Enter")
    expect(dialog.get_by_role("rowheader")).to_contain_text([name])
    expect(page.locator("img[src=x]")).to_have_count(0)
    dialog.get_by_role("button", name="Leave it out").click()
    expect(page.get_by_label("A column in doubt")).to_be_hidden()


def test_a_model_that_holds_rows_says_so_when_downloaded(bench, page, tmp_path):
    bench.start(written(tmp_path, *orchard(60)))
    bench.click("Learn", "tab")
    page.get_by_role("combobox", name="Learner").select_option("hamming")
    bench.click("Learn")
    expect(bench.figure("training accuracy")).to_be_visible()
    bench.download(lambda: bench.menu("Export", "Model, with its training rows"))
    expect(page.locator("#notices")).to_contain_text("model.json holds the training rows")
