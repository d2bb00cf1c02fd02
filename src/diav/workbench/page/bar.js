// The bar at the top, and the keyboard shortcuts for what it holds.

import { button, hint, iconButton } from "./controls.js";
import { dialog } from "./dialog.js";
import { byId, fill, h } from "./dom.js";
import { chooseFiles, download } from "./files.js";
import { menu } from "./menu.js";
import { act, choose, concept, current, store, ui } from "./store.js";
import { TOOLS } from "./tools.js";

const COMMAND = navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl+";
const PICTURES = { png: "PNG image", svg: "SVG drawing", pdf: "PDF document", html: "Interactive HTML page" };
const CONCEPTS = { rules: "Rules", aq: "AQ events", c45: "C4.5 files", arff: "ARFF table", csv: "CSV table" };
const save = () => download({ what: "workspace" });
const step = (op) => () => store.state[op] && act(op);
const SHORTCUTS = { o: () => chooseFiles(), s: save, z: step("undo"), y: step("redo") };

export function renderBar({ space, undo, redo }) {
  const divider = () => h("span.divider");
  const history = (op, label, title, keys) =>
    iconButton(op, label, step(op), {
      disabled: !title,
      title: `${label}${title ? `: ${title}` : ""} (${keys})`,
    });
  const side = (name, label) =>
    iconButton(name, label, () => choose({ [name]: !ui[name] }), { "aria-expanded": !ui[name] });
  fill(
    byId("bar"),
    h("span.brand", {}, h("img", { src: "logo.svg", alt: "" }), "diav"),
    space &&
      button("New", () => act("reset"), {
        symbol: "plus",
        kind: "quiet",
        title: "Start afresh. Undo brings this work back.",
      }),
    button("Open", menu(openings), { symbol: "open", kind: "quiet", "aria-haspopup": "menu" }),
    space &&
      button("Save", save, { symbol: "save", kind: "quiet", title: `Save the workspace (${COMMAND}S)` }),
    space &&
      button("Export", menu(exportings), { symbol: "download", kind: "quiet", "aria-haspopup": "menu" }),
    divider(),
    history("undo", "Undo", undo, `${COMMAND}Z`),
    history("redo", "Redo", redo, `${COMMAND}Y`),
    h("span.grow"),
    space && [
      side("left", "Show or hide the left panel"),
      side("right", "Show or hide the right panel"),
      divider(),
    ],
    iconButton("help", "Help", help),
  );
}

function openings() {
  const { space, catalogue } = store.state;
  const roles = { examples: "Examples…", target: "Target concept…", learned: "Learned concept…" };
  return [
    { label: "Files or a workspace…", run: () => chooseFiles() },
    "Add to this space",
    ...Object.entries(roles).map(([role, label]) => ({
      label,
      disabled: !space,
      run: () => chooseFiles(role),
    })),
    "Built-in examples",
    ...catalogue.map(({ name, title }) => ({ label: title, run: () => act("example", { name }) })),
  ];
}

function exportings() {
  const { space, examples, model } = store.state;
  const formats = (labels, query) =>
    Object.entries(labels).map(([format, label]) => ({ label, run: () => download({ ...query, format }) }));
  const whole = (what, label) => ({ label, run: () => download({ what }) });
  return [
    current() && ["Picture", ...formats(PICTURES, { what: "picture", diagram: current().id })],
    concept() && [
      `Concept “${concept().name}”`,
      ...formats(CONCEPTS, { what: "concept", name: concept().name }),
    ],
    "Other",
    space.text && whole("space", "Space"),
    examples && whole("examples", "Examples"),
    model && whole("model", model.holds_rows ? "Model, with its training rows" : "Model"),
    whole("transcript", "Python script"),
  ].flat();
}

function help() {
  const keys = [
    ["Open files, save the workspace", `${COMMAND}O`, `${COMMAND}S`],
    ["Undo, redo", `${COMMAND}Z`, `${COMMAND}Y`],
    [TOOLS.map(({ label }) => label).join(", "), ...TOOLS.map(({ key }) => key.toUpperCase())],
    ["In a diagram: go from cell to cell, use the tool", "Arrows", "Enter"],
    ["In a diagram: zoom in, zoom out, fit", "+", "−", "0"],
  ];
  const line = ([what, ...names]) =>
    h(
      "tr",
      {},
      h("td", {}, what),
      h(
        "td",
        {},
        names.map((name) => [" ", h("kbd", {}, name)]),
      ),
    );
  dialog("Help", [
    h(
      "p",
      {},
      "A diagram has one cell for every combination of attribute values. A concept is a set of cells, written as rules.",
    ),
    h("p", {}, h("code", {}, "[colour=red,green][size<>small]; [age=30..40]")),
    hint(
      "All the conditions of a rule must hold. Semicolons part the rules, and a cell needs only one of them.",
    ),
    h("table", {}, keys.map(line)),
  ]);
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (!store.state || event.altKey || document.querySelector("dialog")) return;
    const key = event.key.toLowerCase();
    const typing = event.target.matches("textarea, input[type=text], input[type=number]");
    if (event.ctrlKey || event.metaKey) {
      if (!SHORTCUTS[key] || (typing && "zy".includes(key))) return;
      event.preventDefault();
      SHORTCUTS[key === "z" && event.shiftKey ? "y" : key]();
    } else if (!typing && !event.target.matches("select")) {
      const tool = TOOLS.find((candidate) => candidate.key === key);
      if (tool || key === "escape") choose({ tool: tool?.name ?? ui.tool, lifted: null });
    }
  });
}
