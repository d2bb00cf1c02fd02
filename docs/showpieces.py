"""Two scenes put together by hand from panels, for the gallery."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import Perceptron

import diav
from diav.draw.scene import Fill, Marks, Panel, Scene, Section, entry, sample_mark
from diav.draw.theme import BLANK

MAZE = """\
###########
#S    #   #
### # # # #
#   #   # #
# ####### #
#   #   # #
### # ### #
#     #G  #
###########""".splitlines()
COMPASS, ARROWS = "NESW", "↑→↓←"
STEPS = (-1, 0), (0, 1), (1, 0), (0, -1)
SENSES = diav.Space.of({"heading": COMPASS} | dict.fromkeys(COMPASS, ("open", "wall")))


def occam_against_vapnik():
    """The shortest formulas for two examples, and the function that their neighbourhoods vote for."""
    space = diav.Space.of(dict.fromkeys("abc", "01"))
    examples = diav.Examples.from_classes(space, {"0": ["0 0 0"], "1": ["1 1 1"]})
    voted = diav.HammingClassifier().fit(examples).model_.concept("1")
    literals = [space.concept(f"[{name}={value}]") for name in space.names for value in "01"]
    shortest = [each for each in literals if each.covers(examples).tolist() == [False, True]]

    def scene(kind, concept):
        return kind(space, examples=examples, concept=concept).scene()

    def karnaugh(school, concept):
        formula = " + ".join("".join(rule.attributes) for rule in sorted(concept.rules(), key=str))
        wrong = (concept ^ voted).count()
        caption = f"{wrong or 'No'} cells disagree with their nearest example."
        [panel] = scene(diav.KarnaughMap, concept).panels
        return replace(panel, heading=f"{school}: {formula}", caption=(caption,), cell=(42.0, 42.0))

    panels = (
        *(karnaugh("Occam", each) for each in shortest),
        replace(scene(diav.Cube, shortest[1]).panels[0], heading="Occam cuts along one attribute"),
        replace(scene(diav.Cube, voted).panels[0], heading="Vapnik cuts along all three"),
        karnaugh("Vapnik", voted),
    )
    subtitle = "From 000 → 0 and 111 → 1: the shortest formulas, or ones near ones and zeros near zeros"
    legend = scene(diav.KarnaughMap, voted).legend[:1]
    return Scene("Occam against Vapnik", subtitle, panels, legend, across=3)


def walk(policy):
    """Each place, what is sensed there and the move made, from the start to the goal."""
    [place] = [(y, line.index("S")) for y, line in enumerate(MAZE) if "S" in line]
    heading, trail = 1, []
    while MAZE[place[0]][place[1]] != "G":
        sensed = (heading, *(int(MAZE[place[0] + dy][place[1] + dx] == "#") for dy, dx in STEPS))
        heading = policy(sensed)
        if sensed[1 + heading] or len(trail) > 4 * len("".join(MAZE)):
            raise RuntimeError("the policy hits a wall or walks in circles")
        trail.append((place, sensed, heading))
        place = place[0] + STEPS[heading][0], place[1] + STEPS[heading][1]
    return trail


def right_hand(sensed):
    """The teacher takes the first open side of right, ahead, left and back."""
    return next(side for side in ((sensed[0] + turn) % 4 for turn in (1, 0, 3, 2)) if not sensed[1 + side])


def inputs(cells):
    """Each wall's sensor, and a constant, on a wire of its own for each heading."""
    walls = np.column_stack([2 * cells[:, 1:] - 1, np.ones(len(cells))])
    return (np.eye(4)[cells[:, 0], :, None] * walls[:, None]).reshape(len(cells), -1)


def maze():
    """Four threshold units, one for each move, learn from one walk and then walk alone."""
    _, seen, moves = map(np.array, zip(*walk(right_hand), strict=True))
    units = Perceptron(tol=None, max_iter=200, random_state=0).fit(inputs(seen), moves)
    trail = walk(lambda sensed: units.predict(inputs(np.array([sensed])))[0])
    cells = SENSES.cells_at(np.arange(SENSES.n_cells))
    chosen = units.predict(inputs(cells))
    names = ["go north", "go east", "go south", "go west"]
    classes = {name: diav.Concept.from_flags(SENSES, chosen == move) for move, name in enumerate(names)}
    taught = diav.Examples.from_cells(SENSES, np.unique(seen, axis=0))
    [policy] = (
        drawn := diav.Diagram(SENSES, classes=classes, examples=taught, rows="heading N").scene()
    ).panels
    blocked = int(cells[np.arange(len(cells)), 1 + chosen].sum())
    policy = replace(
        policy,
        heading="The learned policy",
        cell=(32.0, 22.0),
        caption=(
            f"The teacher's walk met {len(taught)} of the {len(cells)} situations. "
            f"In {blocked} of the others the units would walk into a wall.",
        ),
    )
    plan = np.array([list(line) for line in MAZE])
    last_move = {np.ravel_multi_index(place, plan.shape): move for place, _, move in trail[1:]}
    marks = [Marks(sign, np.flatnonzero(plan == sign)) for sign in "SG"]
    marks += [
        Marks(
            arrow,
            np.array(
                [at for at, move in last_move.items() if ARROWS[move] == arrow and plan.flat[at] == " "]
            ),
            bold=False,
        )
        for arrow in ARROWS
    ]
    wall, caption = Fill("#47525f", "█"), f"The units reach the goal in {len(trail)} moves."
    floor = Panel(
        (plan == "#").astype(int),
        (BLANK, wall),
        tuple(marks),
        cell=(34.0, 34.0),
        heading="The maze",
        caption=(caption,),
    )
    signs = {"start": "S", "goal": "G", "last move from here": "→"}
    key = entry("wall", wall), *(entry(text, BLANK, [sample_mark(sign)]) for text, sign in signs.items())
    subtitle = "One perceptron for each move, taught by a walk with the right hand on the wall"
    return Scene("A maze and its policy", subtitle, (floor, policy), (Section("Maze", key), *drawn.legend))
