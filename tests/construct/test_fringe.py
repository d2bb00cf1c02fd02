import numpy as np
import pytest

import diav


def bits(rows, width, seed=0):
    return np.random.default_rng(seed).integers(2, size=(rows, width))


def multiplexer(X):
    return X[np.arange(len(X)), 3 + X[:, :3] @ [1, 2, 4]]


def parity(X):
    return X[:, 3:7].sum(axis=1) % 2


def dnf(X):
    return (X[:, 0] & X[:, 1] & X[:, 2]) | (X[:, 3] & X[:, 4] & X[:, 5]) | (X[:, 6] & X[:, 7] & X[:, 8])


@pytest.mark.parametrize(("target", "rows", "width"), [(multiplexer, 1600, 32), (parity, 1280, 16)])
def test_it_learns_what_a_plain_tree_repeats(target, rows, width):
    X, test = bits(rows, width), bits(2000, width, 1)
    assert diav.FringeClassifier().fit(X, target(X)).score(test, target(test)) >= 0.995


@pytest.mark.parametrize(("variant", "flip"), [("conjunctive", 0), ("dual", 1), ("symmetric", 0)])
def test_each_variant_recovers_its_normal_form(variant, flip):
    X = bits(1500, 12)
    fringe = diav.FringeClassifier(variant, positive=1).fit(X, dnf(X) ^ flip)
    rules = {rule.attributes for feature in fringe.model_.features.values() for rule in feature.rules}
    names = fringe.model_.space.names
    assert {names[:3], names[3:6], names[6:9]} <= set(map(tuple, rules))


def test_the_dual_is_the_conjunctive_form_for_the_other_class():
    X = bits(500, 12)
    dual, other, same = (
        str(diav.FringeClassifier(variant, positive, max_rounds=1).fit(X, dnf(X)).model_)
        for variant, positive in [("dual", 1), ("conjunctive", 0), ("conjunctive", 1)]
    )
    assert dual == other != same


def test_words_numbers_gaps_and_three_classes(tmp_path):
    def table(seed):
        random = np.random.default_rng(seed)
        size, age = random.random((2, 2000))
        size[random.random(2000) < 0.2] = np.nan
        colour, shape = random.choice(["red", "green", "blue", None], (2, 2000))
        either = ((colour == "red") & ~(size <= 0.4)) | ((age > 0.6) & (shape != "blue"))
        y = np.where(either, "a", np.where(age < 0.2, "b", "c"))
        return {"size": size, "f1": age, "colour": colour, "shape": shape}, y

    fringe, (test, truth) = diav.FringeClassifier().fit(*table(0)), table(1)
    assert fringe.features_
    assert fringe.score(test, truth) > 0.99
    fringe.save(tmp_path / "model.json")
    assert (diav.load(tmp_path / "model.json").predict(test) == fringe.predict(test)).all()


def test_order_does_not_matter_and_counts_are_copies():
    X, counts = bits(300, 10), np.random.default_rng(2).integers(4, size=300)
    copies = np.repeat(X, counts, axis=0)[::-1]
    weighted = diav.FringeClassifier().fit(X, dnf(X), counts=counts)
    assert weighted.features_
    assert str(weighted.model_) == str(diav.FringeClassifier().fit(copies, dnf(copies)).model_)


def test_the_limits_hold():
    X = bits(500, 12)
    assert not diav.FringeClassifier(max_rounds=0).fit(X, dnf(X)).features_
    assert len(diav.FringeClassifier(max_rounds=1, max_features=1).fit(X, dnf(X)).features_) == 1


@pytest.mark.parametrize("options", [{"variant": "both"}, {"positive": "maybe"}, {"max_features": 0}])
def test_bad_options_are_refused(options):
    X = bits(50, 9)
    with pytest.raises(diav.DiavError, match=r"both|maybe|max_features"):
        diav.FringeClassifier(**options).fit(X, dnf(X))


def test_the_command_reports_and_saves_the_features(cli, tmp_path):
    X = bits(400, 9)
    np.savetxt(tmp_path / "t.csv", np.c_[X, dnf(X)], "%d", ",", header="a,b,c,d,e,f,g,h,i,y", comments="")
    report = cli("learn t.csv --learner fringe --save-projection p.rs --json")
    assert report["train_accuracy"] == 1
    assert report["considered"] > len(report["features"]) > 0
    assert "f1" in (tmp_path / "p.rs").read_text()


def test_a_long_disjunction_saves_as_a_projection(tmp_path):
    X = bits(3000, 32)
    fringe = diav.FringeClassifier().fit(X, X.reshape(-1, 8, 4).all(axis=2).any(axis=1))
    fringe.save_projection(tmp_path / "p.rs")
    [definition] = [line for line in (tmp_path / "p.rs").read_text().splitlines() if "<::" in line]
    assert definition.count(";") == 7
