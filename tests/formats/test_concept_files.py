import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_concepts import space_of, spaces

from diav import Attribute, Concept, DiavError, Space, read_concept
from diav.formats.concept_files import FORMATS

WEKA = os.environ.get("DIAV_WEKA_JAR", "/usr/share/java/weka.jar")
AWKWARD = Space(
    (
        Attribute("class", ["p", "n", "NA"]),
        Attribute("it's, a: name", ["=SUM(A1)", "a b", "01", "1", 'é"%|.'], missing=True),
        Attribute("weight", kind="numeric", missing=True),
        Attribute.ordered("Class_", [1, 2]),
    )
)
TEXT = '[class=p,NA][weight>2.5][weight<7]; ["it\'s, a: name"=01,?][weight=3,?]'


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("text", [TEXT, "[]", ";"])
def test_awkward_empty_and_full_concepts_read_back(tmp_path, format, text):
    concept = AWKWARD.concept(text)
    for ending in FORMATS[format]:
        concept.save(path := tmp_path / f"saved{ending}")
        for space in (AWKWARD, concept.space, AWKWARD.concept("[weight>5]").space):
            assert read_concept(path, space) == concept


@pytest.mark.parametrize("format", FORMATS)
@given(space=spaces(), share=st.sampled_from([0, 0.1, 0.5, 1]))
def test_a_concept_reads_back_or_its_words_are_refused(format, space, share):
    concept = Concept.from_flags(space, np.random.default_rng(0).random(space.n_cells) < share)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"saved{FORMATS[format][0]}")
        try:
            concept.save(path)
        except DiavError as error:
            assert format not in ("rules", "aq")
            assert "cannot hold the text" in str(error)
            assert not os.listdir(folder)
            return
        assert read_concept(path, Space([replace(attribute, cuts=()) for attribute in space])) == concept


@pytest.mark.parametrize("format", ["rules", "aq", "arff", "csv"])
def test_a_named_format_overrules_the_ending(tmp_path, format):
    AWKWARD.concept(TEXT).save(tmp_path / "saved.txt", format)
    assert read_concept(tmp_path / "saved.txt", AWKWARD) == AWKWARD.concept(TEXT)


def test_refusals(tmp_path):
    vast = space_of([2] * 60).concept("[x0=1]")
    with pytest.raises(DiavError, match=r"Save the concept as \.rules"):
        vast.save(tmp_path / "vast.csv")
    with pytest.raises(DiavError, match="names no format"):
        vast.save(tmp_path / "vast.txt")
    with pytest.raises(DiavError, match="Did you mean 'c45'"):
        vast.save(tmp_path / "vast.txt", "c4.5")
    assert not os.listdir(tmp_path)


@pytest.mark.skipif(not (shutil.which("java") and os.path.isfile(WEKA)), reason="needs Java and Weka")
def test_weka_opens_the_arff(tmp_path):
    (concept := AWKWARD.concept(TEXT)).save(path := tmp_path / "saved.arff")
    command = ["java", "-Dfile.encoding=UTF-8", "-cp", WEKA, "weka.core.Instances", str(path)]
    summary = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert f"Num Instances:  {concept.space.n_cells}\nNum Attributes: 5" in summary


@pytest.mark.parametrize(("name", "values"), [("", ("", " ")), ("a", ("b", "a", "c")), ("a", ("A", "b"))])
def test_a_lone_attribute_may_have_its_own_name_as_a_value(tmp_path, name, values):
    space = Space((Attribute(name, values),))
    for chosen in range(2 ** len(values)):
        cells = np.flatnonzero(chosen >> np.arange(len(values)) & 1)
        concept = Concept.from_cells(space, cells[:, None])
        concept.save(tmp_path / "concept.aq")
        assert read_concept(tmp_path / "concept.aq", space) == concept
