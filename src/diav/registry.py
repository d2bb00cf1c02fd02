"""The learners by name. They are named by import string, so that listing them imports nothing.

A learner is a frozen dataclass: its fields are its options, each with a `help` in its metadata,
and `learn(examples)` returns the model. Unless that is a plain `RuleSet`, the learner also has a static
`restore(state, space, target, origin)`. The command line, the tests and the benchmarks read this table.
"""

from collections.abc import Mapping
from dataclasses import fields
from importlib import import_module
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    Protocol,
    get_args,
    get_origin,
    get_type_hints,
)

from diav.core.errors import unknown

if TYPE_CHECKING:
    from diav.core.examples import Examples
    from diav.core.model import Model


class Learner(Protocol):
    """What the rest of diav needs of a learner."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def learn(self, examples: "Examples") -> "Model":
        """The model of labelled examples."""


class Entry(NamedTuple):
    """Where a learner and its scikit-learn estimator are defined."""

    summary: str
    learner: str
    estimator: str


class Option(NamedTuple):
    """One option of a learner, as a form or a command line presents it."""

    name: str
    type: type
    default: object
    help: str
    choices: tuple[str, ...] = ()
    many: bool = False
    by_name: bool = False
    """Whether it may also be a mapping from names to such values."""


DEFAULT = "aq"
LEARNERS = {
    "aq": Entry("rules that cover each class", "diav.learn.aq:AQ", "diav.estimators.aq:AQClassifier"),
    "hamming": Entry(
        "a vote of the nearest examples",
        "diav.learn.hamming:Hamming",
        "diav.estimators.hamming:HammingClassifier",
    ),
    "sop": Entry("the fewest rules that fit", "diav.learn.sop:SOP", "diav.estimators.sop:SOPClassifier"),
    "psop": Entry(
        "a vote of random minimal covers",
        "diav.learn.psop:ProbabilisticSOP",
        "diav.estimators.sop:ProbabilisticSOPClassifier",
    ),
    "vote": Entry("a vote of any learners", "diav.committee:Committee", "diav.estimators.sop:VoteClassifier"),
    "tree": Entry("a decision tree", "diav.learn.tree:Tree", "diav.estimators.tree:TreeClassifier"),
    "genetic": Entry(
        "rules evolved by a genetic algorithm",
        "diav.learn.genetic:Genetic",
        "diav.estimators.genetic:GeneticClassifier",
    ),
    "gp": Entry(
        "logic expressions evolved by genetic programming",
        "diav.learn.gp:GeneticProgramming",
        "diav.estimators.genetic:GeneticProgrammingClassifier",
    ),
    "inverted": Entry(
        "features built in inverted spaces",
        "diav.construct.inverted:InvertedSpace",
        "diav.estimators.inverted:InvertedSpaceClassifier",
    ),
    "constructive": Entry(
        "rules over counts, comparisons and parities that it finds",
        "diav.construct.constructive:Constructive",
        "diav.estimators.constructive:ConstructiveClassifier",
    ),
    "fringe": Entry(
        "a tree with features built from its leaves",
        "diav.construct.fringe:Fringe",
        "diav.estimators.fringe:FringeClassifier",
    ),
    "citre": Entry(
        "a tree with features built from its paths",
        "diav.construct.citre:Citre",
        "diav.estimators.fringe:CitreClassifier",
    ),
    "forest": Entry(
        "a random forest", "diav.learn.standard:Forest", "diav.estimators.standard:ForestClassifier"
    ),
    "svm": Entry(
        "a support vector machine", "diav.learn.standard:SVM", "diav.estimators.standard:SVMClassifier"
    ),
    "bayes": Entry(
        "naive Bayes", "diav.learn.standard:NaiveBayes", "diav.estimators.standard:NaiveBayesClassifier"
    ),
    "knn": Entry(
        "k nearest neighbours",
        "diav.learn.standard:Neighbours",
        "diav.estimators.standard:NeighboursClassifier",
    ),
    "perceptron": Entry(
        "threshold units", "diav.learn.standard:Perceptron", "diav.estimators.standard:PerceptronClassifier"
    ),
    "mlp": Entry(
        "a multilayer perceptron", "diav.learn.standard:MLP", "diav.estimators.standard:MLPClassifier"
    ),
}
FORMERS = {
    "cobweb": Entry(
        "concepts that best predict their rows",
        "diav.formation.cobweb:CobwebTree",
        "diav.estimators.cobweb:Cobweb",
    ),
    "classit": Entry(
        "the same for measurements", "diav.formation.cobweb:ClassitTree", "diav.estimators.cobweb:Classit"
    ),
    "unimem": Entry(
        "overlapping generalisations", "diav.formation.unimem:UnimemTree", "diav.estimators.unimem:Unimem"
    ),
    "epam": Entry("a discrimination net", "diav.formation.epam:EpamNet", "diav.estimators.epam:Epam"),
}
"""The learners that need no classes. Each is a `Hierarchy`, and learns in place."""


def entry(name: str, among: Mapping[str, Entry] = LEARNERS) -> Entry:
    """The entry of a learner."""
    if name.casefold() not in among:
        raise unknown("a learner", name, list(among))
    return among[name.casefold()]


def resolve(reference: str) -> Any:
    """The object that `module:name` refers to."""
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name)


def create(name: str, settings: Mapping[str, object]) -> Learner:
    """A learner with some of its options set."""
    known = [option.name for option in options(name)]
    for setting in settings:
        if setting not in known:
            raise unknown(f"an option of the learner {name!r}", setting, known)
    learner: Learner = resolve(entry(name).learner)(**settings)
    return learner


def options(name: str, among: Mapping[str, Entry] = LEARNERS) -> list[Option]:
    """The options of a learner."""
    learner = resolve(entry(name, among).learner)
    hints = get_type_hints(learner)
    found = []
    for field in filter(lambda field: field.init, fields(learner)):
        hint, many = hints[field.name], isinstance(field.default, tuple)
        by_name = any(get_origin(part) is Mapping for part in get_args(hint))
        if many or type(None) in get_args(hint):
            hint = get_args(hint)[0]  # Of several types, the first is the one that can be typed in.
        choices = get_args(hint) if get_origin(hint) is Literal else ()
        kind, words = str if choices else hint, field.metadata["help"]
        found.append(Option(field.name, kind, field.default, words, choices, many, by_name))
    return found
