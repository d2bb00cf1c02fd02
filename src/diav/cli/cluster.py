"""Form a hierarchy of concepts from a table, cut it into clusters, and fill the table's gaps.

A class column is held out, so that the clusters can be compared with it. It is the one that --target
names or the file declares, or a last column called class, label or the like. With --fill it takes part,
unless --target names it.

examples:
  diav cluster animals.csv -k 3 --assign clusters.csv
  diav cluster animals.csv -o tree.png
  diav cluster animals.csv --view diagram -o clusters.png
  diav cluster survey.xlsx --learner classit --acuity 0.5 --fill complete.xlsx
  diav cluster monday.csv --save concepts.json
  diav cluster tuesday.csv --load concepts.json --save updated.json
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from diav import registry
from diav.audit.gap_table import settings_of
from diav.cli.learner_options import add_learner_options, learner_settings
from diav.cli.options import check_outputs
from diav.cli.output import Report, terminal_picture
from diav.cli.picture_options import add_picture_options, picture_options
from diav.cli.table_options import add_table_options, describe_data, file_options
from diav.core.column import Column
from diav.core.errors import DiavError, listing, plural
from diav.core.examples import Examples
from diav.core.words import name_text, percent, value_text
from diav.draw.theme import theme_named
from diav.formation import saved
from diav.formation.clustering import PRINTED, Clustering
from diav.formation.hierarchy import Hierarchy
from diav.formation.written import filled_sheet
from diav.formats.files import STANDARD_INPUT
from diav.formats.sheet import Sheet
from diav.formats.table import read_sheet
from diav.formats.write import check_table_path, write_beside
from diav.jit.kernel import clock
from diav.learn.options import check_count


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    add = parser.add_argument
    add("data", metavar="DATA", help="a table in any format that diav reads, or - for standard input")
    add("-k", "--clusters", type=int, metavar="K", help="the number of clusters (default: the best level)")
    add("--top", type=int, default=PRINTED, metavar="N", help=f"the concepts to print (default: {PRINTED})")
    add("--assign", metavar="TABLE", help="write the table with each row's cluster")
    add("--fill", metavar="TABLE", help="write the table with its gaps filled")
    add("--save", metavar="FILE", help="save the hierarchy as JSON, with the rows that its leaves hold")
    add("--load", metavar="FILE", help="go on from a saved hierarchy")
    add("--no-learn", dest="learn", action="store_false", help="with --load, only sort or fill the rows")
    add_table_options(parser)
    add_learner_options(parser, registry.FORMERS)
    parser.set_defaults(learner=None)  # With --load, the file says which.
    add("--no-target", dest="target", action="store_false", default=None, help="every column takes part")
    add("--view", choices=("tree", "diagram"), default="tree", help="what -o draws (default: tree)")
    add_picture_options(parser)


def run(arguments: Namespace) -> Report:
    """Learn, cut, write and draw."""
    _check(arguments)
    tree = _hierarchy(arguments)
    sheet = read_sheet(arguments.data, arguments.target, **file_options(arguments))
    examples = _examples(sheet, tree, arguments)
    rows = replace(examples, target=None)

    started = clock()
    if arguments.learn:
        (tree.learn if arguments.load else tree.fit)(rows)
    seconds = clock() - started

    found = Clustering(tree, arguments.clusters, examples)
    lines = [*_reading(examples), "", f"{found.overview}.", "", str(found.labelled(arguments.top)), ""]
    lines += _cluster_lines(found, examples, arguments.top)
    done, filled, holds_rows = [], None, None
    if arguments.output:
        done.append(_draw(found, arguments))
    if arguments.assign:
        clusters = Column.from_numbers("cluster", found.codes)
        write_beside(sheet, [clusters], arguments.assign)
        done.append(f"Wrote {arguments.assign}, with each row's cluster.")
    if arguments.fill:
        full, filled = filled_sheet(tree, sheet, rows)
        write_beside(full, [], arguments.fill)
        done.append(f"Wrote {arguments.fill}, with {plural(filled, 'gap')} filled.")
    if arguments.save:
        saved.write_hierarchy(tree, arguments.save, arguments.clusters)
        done.append(f"Saved the hierarchy as {arguments.save}.")
        if holds_rows := tree.holds_rows():
            done.append(f"Note: {arguments.save} {saved.HOLDS_ROWS}")
    facts = _facts(found, examples, arguments.top) if arguments.json else {}
    facts |= {"filled": filled, "holds_rows": holds_rows, "seconds": seconds}
    return Report([*lines, *[""] * bool(done), *done], facts)


def _check(arguments: Namespace) -> None:
    """Refuse what would fail, before any work."""
    check_count("--top", arguments.top)
    if arguments.clusters is not None:
        check_count("-k", arguments.clusters)
    theme_named(arguments.theme)
    outputs = {"--assign": arguments.assign, "--fill": arguments.fill, "--save": arguments.save}
    for flag, path in outputs.items():
        if path == STANDARD_INPUT:
            raise DiavError(f"{flag} writes a file. Name one.")
        if path and flag != "--save":
            check_table_path(path)
    check_outputs(arguments.output, list(outputs.values()), [arguments.data, arguments.load])
    if not arguments.learn and not arguments.load:
        raise DiavError("--no-learn needs a saved hierarchy. Name one with --load.")
    if arguments.view == "tree" and (arguments.rows or arguments.columns):
        raise DiavError("--rows and --columns lay out a diagram. Add --view diagram.")


def _hierarchy(arguments: Namespace) -> Hierarchy:
    settings = learner_settings(arguments)
    if not arguments.load:
        return saved.learner(arguments.learner or next(iter(registry.FORMERS)))(**settings)
    tree = saved.read_hierarchy(arguments.load)
    if settings or arguments.learner not in (None, tree.name):
        raise DiavError(
            f"it goes on with {tree.name} and its saved options. Leave out --learner and its options.",
            arguments.load,
        )
    return tree


def _examples(sheet: Sheet, tree: Hierarchy, arguments: Namespace) -> Examples:
    """The table, with a class only if that is to be held out."""
    known = [name for name in sheet.fields if name in tree.encoder.fields]
    if arguments.load and not known:
        raise DiavError(
            f"it has none of the saved hierarchy's columns: {listing(tree.encoder.fields)}. Rename its own.",
            sheet.origin.source,
        )
    keep = [*arguments.keep, *known]
    if arguments.load:
        sheet = replace(sheet, known=tree.encoder.attributes())
    examples = settings_of(sheet, arguments.target, arguments.ignore, keep)
    if arguments.target is None and examples.target is not None:
        wanted = examples.target.name in known if arguments.load else arguments.fill
        if wanted or not examples.columns:
            examples = sheet.examples(False, arguments.ignore, keep)
    if not examples.columns:
        raise DiavError("no column is left to cluster by. Keep one with --keep.", sheet.origin.source)
    return examples


def _reading(examples: Examples) -> list[str]:
    lines = [line for line in describe_data(examples) if not line.endswith(" with no class")]
    if examples.total_weights is not None and (examples.total_weights != 1).any():
        lines.append("Note: the rows' weights are not used. Each row counts once.")
    if examples.target is None:
        return [
            *lines,
            "Every attribute takes part. --target holds a class out, to compare with the clusters.",
        ]
    name = name_text(examples.target.name)
    return [
        *lines,
        f"{name} is held out, and only compared with the clusters. --no-target lets it take part.",
    ]


def _sizes(found: Clustering) -> list[int]:
    sizes: list[int] = np.bincount(found.codes, minlength=len(found.clusters)).tolist()
    return sizes


def _purity(found: Clustering) -> float | None:
    return None if found.confusion is None else float(found.confusion.max(1).sum() / found.confusion.sum())


def _cluster_lines(found: Clustering, examples: Examples, most: int) -> list[str]:
    lines = ["cluster     rows  what sets it apart"]
    for label, size in enumerate(_sizes(found)[:most]):
        lines.append(f"{label:>7} {size:>8,}  {found.descriptions[label]}")
        if found.confusion is not None and (counts := found.confusion[label]).any():
            order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            classes = listing((f"{value_text(examples.classes[at])} ({counts[at]:,})" for at in order), 4)
            lines.append(f"{'':18}{name_text(examples.labels.name)}: {classes}")
    if len(found.clusters) > most:
        lines.append(f"and {len(found.clusters) - most:,} more, which --top shows")
    if found.k and len(found.clusters) < found.k:
        lines.append(f"The hierarchy has too few leaves for {found.k:,} clusters.")
    if (purity := _purity(found)) is not None:
        lines.append(f"{percent(purity)} of the rows are of their cluster's commonest class.")
    return lines


def _draw(found: Clustering, arguments: Namespace) -> str:
    picture = (
        found.picture(arguments.title, arguments.theme)
        if arguments.view == "tree"
        else found.diagram(**picture_options(arguments))
    )
    if arguments.output == STANDARD_INPUT:
        return terminal_picture(picture)
    picture.save(arguments.output)
    return f"Drew {arguments.output}."


def _facts(found: Clustering, examples: Examples, most: int) -> dict[str, Any]:
    clusters: list[dict[str, Any]] = [
        {"rows": size, "description": text, "nodes": nodes}
        for size, text, nodes in zip(_sizes(found), found.descriptions, found.clusters, strict=True)
    ]
    for cluster, counts in zip(clusters, () if found.confusion is None else found.confusion, strict=False):
        cluster["classes"] = dict(zip(examples.classes, counts.tolist(), strict=True))
    return {
        "examples": len(examples),
        "attributes": len(examples.columns),
        "held_out": None if examples.target is None else examples.target.name,
        "left_out": examples.origin.left_out,
        "learner": found.tree.name,
        "learned": found.tree.count(),
        "concepts": sum(1 for _ in found.tree.walk()),
        "tree": found.facts(most),
        "clusters": clusters,
        "utility": found.tree.utility(found.clusters),
        "purity": _purity(found),
        "assignments": found.codes.tolist(),
    }
