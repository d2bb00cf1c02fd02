"""Finding a given pattern exactly, by backtracking over its edges.

As in Ullmann (1976), a vertex is tried only if it has enough edges of each kind. Interchangeable
leaves and parallel edges are matched in one order only, so a star does not cost a factorial.
Other symmetries are the business of `shortcuts`.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

import numpy as np

from diav.core.errors import DiavError
from diav.graphs.graph import Flags, Graph, Graphs, Ints
from diav.graphs.growth import choose
from diav.graphs.host import Adjacency, Host, Longs, Rows, adjacency, recoded, used_labels
from diav.graphs.result import Instance
from diav.graphs.shortcuts import lower_images, lower_twins, near_odd_rings
from diav.jit.kernel import kernel
from diav.jit.progress import report

MOST_INSTANCES = 2_000_000
STEPS = 200_000
"""The steps between two reports of progress."""

_EASY_ROOTS = 200
"""A match is hard if those steps do not get it past so many roots."""

NEAR, FAR, KIND, EDGE, OPENS, FOLLOWS, TWINS = range(7)
FIRST, DISJOINT, ALL = range(3)


class Plan(NamedTuple):
    """The pattern's edges in the order of matching, from a root vertex. The constants name the columns.

    A step may OPEN a new vertex. It FOLLOWS the step before if the two are interchangeable, and
    TWINS counts the later steps that are.
    """

    steps: Longs
    root: int
    offsets: Ints
    kinds: Longs


class State(NamedTuple):
    """Where a search stands, so that it can go on. `at` holds the next root and the depth.

    `taken` vertices are out of use for good. `lower` and `twins` are as in `shortcuts`, or all -1.
    """

    at: Longs
    image: Ints
    cursor: Ints
    used: Flags
    done: Flags
    taken: Flags
    lower: Ints
    twins: Ints


def instances(
    pattern: Graph, host: Host, overlap: bool = False, give_up: Callable[[], bool] = bool
) -> list[Instance]:
    """Instances of a connected pattern that share no vertex or, with `overlap`, all the distinct ones.

    Once `give_up()` is true, those found so far are returned.
    """
    if not overlap:
        rows = plenty(host, pattern, occurrences(host, pattern, DISJOINT, None, give_up))
        order, count = choose(host, rows)
        return listed(host, rows.take(np.sort(order[:count])))
    rows, waiting = no_rows(host, pattern), []
    for batch in batches(host, pattern, ALL, None, give_up):
        waiting.append(batch)
        if sum(len(batch.hashes) for batch in waiting) > len(rows.hashes):
            rows, waiting = rows.joined(waiting).distinct(), []
        if len(rows.hashes) > MOST_INSTANCES:
            raise DiavError(
                f"The pattern has over {MOST_INSTANCES:,} overlapping instances. Leave out overlap."
            )
    return listed(host, rows.joined(waiting).distinct())


def covered(pattern: Graph, host: Host) -> Flags:
    """Whether a connected pattern occurs in each example."""
    return host.covered(occurrences(host, pattern, FIRST))


def isomorphic(one: Graph, other: Graph) -> bool:
    """Whether two connected graphs differ only in their numbering."""
    return _census(one) == _census(other) and bool(covered(one, Host(Graphs.of([other])))[0])


def _census(graph: Graph) -> tuple[Counter[tuple[str, int]], Counter[tuple[str, bool]]]:
    degrees = np.bincount(np.concatenate([graph.sources, graph.targets]), minlength=graph.n_vertices)
    return Counter(zip(graph.vertices(), degrees.tolist(), strict=True)), Counter(
        edge[2:] for edge in graph.edges()
    )


def listed(host: Host, rows: Rows) -> list[Instance]:
    examples = host.example_of[rows.vertices[:, 0]].tolist()
    return list(map(Instance, examples, map(tuple, rows.vertices.tolist()), map(tuple, rows.edges.tolist())))


def no_rows(host: Host, pattern: Graph) -> Rows:
    return host.rows(np.empty((0, pattern.n_vertices), np.int32), np.empty((0, pattern.n_edges), np.int32))


def occurrences(
    host: Host, pattern: Graph, mode: int, done: Flags | None = None, give_up: Callable[[], bool] = bool
) -> Rows:
    """The FIRST occurrence in each example that is not `done`, or a maximal DISJOINT set."""
    return no_rows(host, pattern).joined(list(batches(host, pattern, mode, done, give_up)))


def plenty(host: Host, pattern: Graph, known: Rows) -> Rows:
    """Known occurrences, and as many others as work in proportion to the graph will find."""
    found = list(islice(batches(host, pattern, ALL), host.graph.n_edges * 100 // STEPS + 2))
    return known.joined(found).distinct()


def batches(
    host: Host, pattern: Graph, mode: int, done: Flags | None = None, give_up: Callable[[], bool] = bool
) -> Iterator[Rows]:
    """Occurrences, a few at a time, until there are no more or `give_up()`."""
    if not pattern.n_vertices:
        raise DiavError("The pattern is empty. Give it at least one vertex.")
    if not used_labels(pattern) <= host.codes.keys():
        return
    pattern = recoded(pattern, host.labels, host.codes)
    plan = _plan(host, pattern)
    done = np.zeros(len(host.graphs), bool) if done is None else done.copy()
    roots = np.flatnonzero(
        (host.graph.vertex_labels == pattern.vertex_labels[plan.root]) & ~done[host.example_of]
    )
    image, cursor = np.zeros(pattern.n_vertices, np.int32), np.zeros(pattern.n_edges + 1, np.int32)
    used, taken = np.zeros((2, host.graph.n_vertices), bool)
    lower, twins = np.full(pattern.n_vertices, -1, np.int32), np.full(host.graph.n_vertices, -1, np.int32)
    state = State(np.array([0, -1], np.int64), image, cursor, used, done, taken, lower, twins)
    room = STEPS // (pattern.n_vertices + pattern.n_edges) + 1
    vertices, edges = (
        np.empty((room, pattern.n_vertices), np.int32),
        np.empty((room, pattern.n_edges), np.int32),
    )
    hard_turns = 0
    while state.at[0] < len(roots) or state.at[1] >= 0:
        before = int(state.at[0])
        count = host.run(_match)(host.adjacency, host.example_of, plan, roots, mode, state, vertices, edges)
        yield host.rows(vertices[:count].copy(), edges[:count].copy())
        report("Matching a pattern", int(state.at[0]) / len(roots))
        if (state.at[0] < len(roots) or state.at[1] >= 0) and give_up():
            return
        # The shortcuts take about a turn for every 10,000 edges, so they wait until that much has been lost.
        hard = state.at[0] - before < _EASY_ROOTS and state.at[1] >= 0
        if hard and (hard_turns := hard_turns + 1) == 2 + host.graph.n_edges // 10_000:
            _take_shortcuts(host, pattern, plan, mode, state)


def _take_shortcuts(host: Host, pattern: Graph, plan: Plan, mode: int, state: State) -> None:
    """Start the present root again, with less to try. Leaves keep the order that the plan gives them."""
    opened = plan.steps[plan.steps[:, OPENS] == 1, FAR]
    inner = opened[np.diff(plan.offsets)[opened] > 1].tolist()
    state.lower[:] = lower_images(host, pattern, [plan.root, *inner])
    if mode != ALL:
        state.twins[:] = lower_twins(host)
    if near_odd_rings(host, adjacency(pattern)).any():
        state.taken[:] |= ~near_odd_rings(host, host.adjacency)
    state.used[:], state.at[:] = state.taken, (state.at[0] - 1, -1)


def _plan(host: Host, pattern: Graph) -> Plan:
    """Start at a rare label, close rings as soon as possible, and leave the leaves until last."""
    own = adjacency(pattern)
    offsets, fars, edges, kinds = (column.tolist() for column in own[:4])
    degrees = np.diff(own.offsets)
    rarity = host.label_counts[pattern.vertex_labels]
    root = int(np.lexsort((-degrees, rarity, degrees < 2))[0])
    waiting: list[tuple[bool, int, int, int, int, int]] = []
    placed: dict[int, int] = {}
    steps: list[list[int]] = []

    def place(vertex: int) -> None:
        placed[vertex] = len(placed)
        for slot in range(offsets[vertex], offsets[vertex + 1]):
            if fars[slot] == vertex or fars[slot] not in placed:
                far = fars[slot]
                links.setdefault(far, []).append([vertex, far, kinds[slot], edges[slot], 0, 0, 0])
                heappush(
                    waiting, (degrees[far] < 2, -len(links[far]), placed[vertex], kinds[slot], far, slot)
                )

    links: dict[int, list[list[int]]] = {}
    place(root)
    steps += links.pop(root, [])
    while waiting:
        if (vertex := heappop(waiting)[4]) not in placed:
            links[vertex][0][OPENS] = 1
            place(vertex)
            steps += links.pop(vertex)
    if len(placed) < pattern.n_vertices:
        raise DiavError("The pattern is in several pieces. Join them with edges, or look for each by itself.")
    for index in range(len(steps) - 1, 0, -1):
        before, step = steps[index - 1], steps[index]
        twins = before[FAR] == step[FAR] or degrees[before[FAR]] == degrees[step[FAR]] == 1
        if twins and (before[NEAR], before[KIND]) == (step[NEAR], step[KIND]):
            step[FOLLOWS], before[TWINS] = 1, step[TWINS] + 1
    return Plan(np.array(steps, np.int64).reshape(-1, 7), root, own.offsets, own.kind)


@kernel
def _match(
    graph: Adjacency,
    example_of: Ints,
    plan: Plan,
    roots: Longs,
    mode: int,
    state: State,
    vertices: Ints,
    edges: Ints,
) -> int:
    """Go on for a while. `cursor[d]` is one past the slot that step `d` took, or 0 if it has tried none."""
    offsets, fars, edge_of, kinds, _ = graph
    at, image, cursor, used, done, taken, lower, lower_twin = state
    steps, root, own_offsets, own_kinds = plan
    following, depth, count, work = at[0], at[1], 0, 0
    while work < STEPS and count < len(vertices) and (depth >= 0 or following < len(roots)):
        work += 1
        if depth < 0:
            vertex = roots[following]
            following += 1
            if not (used[vertex] or done[example_of[vertex]]) and _fits(
                own_offsets, own_kinds, root, graph, taken, vertex
            ):
                image[root], used[vertex], cursor[0], depth = vertex, True, 0, 0
            continue
        if depth == len(steps):
            for place in range(len(image)):
                vertices[count, place] = image[place]
            for index in range(len(steps)):
                edges[count, steps[index, EDGE]] = edge_of[cursor[index] - 1]
            count += 1
            if mode != ALL:
                for place in range(len(image)):
                    taken[image[place]] = True
                done[example_of[image[root]]], depth = mode == FIRST, -1
                continue
        else:
            near, far, kind = image[steps[depth, NEAR]], steps[depth, FAR], steps[depth, KIND]
            slot = max(offsets[near], cursor[depth], cursor[depth - 1] if steps[depth, FOLLOWS] else 0)
            twins, found = steps[depth, TWINS], False
            while not found and slot + twins < offsets[near + 1] and kinds[slot + twins] <= kind:
                if kinds[slot] == kind and steps[depth, OPENS]:
                    vertex, twin = fars[slot], lower_twin[fars[slot]]
                    found = not used[vertex] and (lower[far] < 0 or image[lower[far]] < vertex)
                    found = found and (twin < 0 or used[twin] or own_offsets[far + 1] - own_offsets[far] < 2)
                    found = found and _fits(own_offsets, own_kinds, far, graph, taken, vertex)
                elif kinds[slot] == kind:
                    found = fars[slot] == image[far]
                slot += 1
                work += 1
            if found:
                image[far], used[fars[slot - 1]] = fars[slot - 1], True
                cursor[depth], cursor[depth + 1] = slot, 0
                depth += 1
                continue
        depth -= 1
        if depth < 0 or steps[depth, OPENS]:
            used[image[root if depth < 0 else steps[depth, FAR]]] = False
    at[0], at[1] = following, depth
    return count


@kernel
def _fits(own_offsets: Ints, own_kinds: Longs, own: int, graph: Adjacency, taken: Flags, vertex: int) -> bool:
    """Whether a vertex has as many free edges of each kind as one of the pattern's has."""
    wanted = own_offsets[own]
    for slot in range(graph.offsets[vertex], graph.offsets[vertex + 1]):
        if wanted == own_offsets[own + 1] or graph.kind[slot] > own_kinds[wanted]:
            break
        wanted += graph.kind[slot] == own_kinds[wanted] and not taken[graph.far[slot]]
    return bool(wanted == own_offsets[own + 1])
