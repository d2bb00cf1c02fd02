// The left panel: what is open, and how the current diagram shows it.

import { editColumns } from "./columns.js";
import {
  button,
  checkbox,
  count,
  field,
  hint,
  iconButton,
  number,
  row,
  section,
  select,
} from "./controls.js";
import { byId, fill, h } from "./dom.js";
import { shelves } from "./shelves.js";
import { act, current, layered, ui } from "./store.js";
import { editExamples, editSpace } from "./texts.js";

const NONE = [null, "None"];
const MODEL = Symbol("model");
const ERRORS = [
  [null, "All cells"],
  ["omission", "Omission"],
  ["commission", "Commission"],
  ["total", "Total error"],
];
const CLASSES_NAMED = 4;
const COLUMNS_NAMED = 4;

function leftOut({ readings }) {
  const names = readings.filter(({ read }) => read.startsWith("left out")).map(({ name }) => name);
  if (names.length === 0) return null;
  return hint(`Left out: ${names.length > COLUMNS_NAMED ? count(names.length, "column") : names.join(", ")}`);
}

function data({ space, examples }) {
  const item = (name, words, edit) => row(h("div.grow", {}, h("p.name", {}, name), hint(words)), edit);
  const classes = examples?.classes ?? [];
  const shares =
    classes.length > CLASSES_NAMED
      ? `${classes.length} classes`
      : classes.map((one, at) => [at > 0 && " · ", h("span.phrase", {}, `${number(one.count)} ${one.name}`)]);
  const { table, notes = [] } = examples ?? {};
  const size = [count(space.attributes.length, "attribute"), !table && count(space.cells, "cell")];
  return h(
    "section.section.data",
    { "aria-label": "Data" },
    item(
      space.name,
      size.filter(Boolean).join(" · "),
      space.text && iconButton("edit", "Edit the space", editSpace),
    ),
    item(
      examples ? count(examples.count, "example") : "No examples",
      examples ? shares : "Place, type or drop some.",
      examples?.text !== null && iconButton("edit", "Edit the examples", editExamples),
    ),
    table &&
      field(
        "Class",
        select("Class column", [NONE, ...table.columns], table.target, (column) => act("target", { column })),
      ),
    table && button("Columns…", editColumns, { title: "See how each column was read, and state its type" }),
    table && leftOut(table),
    !table && !space.text && hint("A saved model has only what it tests. Open its table to see the rest."),
    notes.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, "How it was read"),
        notes.map((note) => hint(note)),
      ),
  );
}

function layers({ concepts, examples, model }, diagram) {
  const show = (changes) => act("show", { diagram: diagram.id, ...changes });
  const names = [NONE, ...concepts.map(({ name }) => name)];
  const choice = (label, choices, chosen, onchoose) => field(label, select(label, choices, chosen, onchoose));
  const modelled = Boolean(model && diagram.model);
  const learned = (name) =>
    show(name === MODEL ? { model: true, classes: [] } : { learned: name, model: false, classes: [] });
  const asClasses = (on) =>
    show(
      on
        ? {
            classes: concepts.map(({ name }) => name),
            truth: null,
            learned: null,
            errors: null,
            model: false,
          }
        : { classes: [], truth: concepts[0].name },
    );
  const comparable = diagram.truth && (diagram.learned || modelled);
  return section(
    "Layers",
    null,
    choice("Target", names, diagram.truth, (truth) => show({ truth, classes: [] })),
    choice(
      "Learned",
      model ? [...names, [MODEL, "The model"]] : names,
      modelled ? MODEL : diagram.learned,
      learned,
    ),
    comparable && choice("Errors", ERRORS, diagram.errors, (errors) => show({ errors })),
    h(
      "div.wrap",
      {},
      examples && checkbox("Examples", diagram.examples, (on) => show({ examples: on })),
      checkbox("Grid", diagram.grid, (grid) => show({ grid })),
      (concepts.length > 1 || diagram.classes.length > 0) &&
        checkbox("All concepts", diagram.classes.length > 0, asClasses, "Draw each concept as a class"),
      checkbox("Shades of grey", diagram.theme === "grey", (on) => show({ theme: on ? "grey" : "colour" })),
    ),
  );
}

export function renderSidebar(state) {
  const diagram = current();
  byId("left").hidden = Boolean(ui.left) || Boolean(diagram && !layered(diagram));
  fill(byId("left"), data(state), layered(diagram) && [shelves(diagram), layers(state, diagram)]);
}
