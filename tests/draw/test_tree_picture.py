from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure

import diav
from diav.core.tree import LabelledTree
from diav.draw.tree import TreePicture
from diav.learn.tree import Tree


def random_tree(seed, size):
    random = np.random.default_rng(seed)
    parents = [-1, *(int(node * random.random() ** (seed + 1)) for node in range(1, size))]
    texts, edges = (["word " * random.integers(0, 30) for _ in parents] for _ in range(2))
    shares = random.dirichlet([1, 1, 1], size)
    return LabelledTree(parents, texts, edges, random.random(size).tolist(), shares, ["a", "b", "c"])


@pytest.mark.parametrize("seed", range(3))
def test_no_labels_collide_and_what_is_hidden_is_said(seed):
    figure = Figure((20, 20))
    ax = TreePicture(random_tree(seed, 300), "Title", max_leaves=14).plot(figure.add_axes((0, 0, 1, 1)))
    figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max) for box in boxes)
    assert "of 300 nodes are hidden" in ax.texts[-1].get_text()


def test_users_text_stays_text(tmp_path):
    text = "</summary><script>$x_1$\x1b[31m"
    picture = TreePicture(
        LabelledTree([-1, 0], [text] * 2, ["", text], [1, 1], np.ones((2, 1)), [text]), text
    )
    for name in ("tree.html", "tree.svg"):
        picture.save(tmp_path / name)
        written = (tmp_path / name).read_text("utf-8")
        assert "$x_1$" in written
        assert "<script>" not in written
        assert "\x1b" not in written + picture.text()


def test_a_tree_without_classes_in_every_form(tmp_path):
    picture = TreePicture(LabelledTree([-1, 0, 1], ["all", "some", "few"], [""] * 3, [3, 2, 1]), max_depth=1)
    assert picture.text() == "all  (3)\n└─ some  (2)  … 1 node below"
    picture.save(tmp_path / "tree.pdf")
    assert (tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")
    assert picture._repr_png_()[0].startswith(b"\x89PNG")


def test_branches_on_a_long_name_keep_their_values(tmp_path):
    name = "How satisfied were you with the responsiveness of our support team this quarter? " * 3
    space = diav.Space.of({name: ["delighted", "furious"]})
    examples = diav.Examples.from_classes(space, {"stays": ["delighted"] * 10, "leaves": ["furious"] * 10})
    Tree().learn(examples).picture().save(tmp_path / "tree.svg")
    drawn = (tmp_path / "tree.svg").read_text("utf-8")
    assert "delighted]" in drawn and "furious]" in drawn
