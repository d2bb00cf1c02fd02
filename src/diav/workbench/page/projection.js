// The dialog that projects a diagram into another space. Its form writes the projection's text.

import { button, checkbox, hint, row } from "./controls.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { editor, editText } from "./editor.js";
import { perform } from "./store.js";
import { exampleRule, quoted } from "./texts.js";

const HELP =
  "An attribute with an old name is carried over. A new one needs a definition for each value, " +
  "such as [new=value] <:: rules. One value may go without, and takes the remaining cells.";

function projectionText(kept, derived) {
  const carried = kept.map((old) => (old.kind === "numeric" ? { ...old, values: ["any"] } : old));
  const all = [...carried, ...derived.map(({ name }) => ({ name, values: ["yes", "no"] }))];
  return [
    `Projected (${all.map(({ values }) => values.length).join(" ")})`,
    ...all.map(
      ({ name, values }) => `${quoted(name)} (${values.map((v) => (v === "?" ? v : quoted(v))).join(", ")})`,
    ),
    ...derived.map(({ name, rules }) => `[${quoted(name)}=yes] <:: ${rules}`),
  ].join("\n");
}

export function project({ id, attributes, hidden }) {
  const { element, area, mark } = editor("Projection", 9);
  const [dropped, derived] = [new Set(hidden), []];
  const write = () => {
    area.value = projectionText(
      attributes.filter(({ name }) => !dropped.has(name)),
      derived,
    );
    mark();
  };
  const keep = ({ name }) =>
    checkbox(name, !dropped.has(name), (on) => {
      dropped[on ? "delete" : "add"](name);
      write();
    });
  const name = h("input", { type: "text", "aria-label": "New attribute", placeholder: "name" });
  const rules = h("input", { type: "text", "aria-label": "Its rules", placeholder: exampleRule(attributes) });
  const add = () => {
    const blank = [name, rules].find((input) => !input.value.trim());
    if (blank) return blank.focus();
    derived.push({ name: name.value.trim(), rules: rules.value });
    name.value = rules.value = "";
    write();
  };
  const run = () => {
    add();
    return perform("project", { diagram: id, text: area.value });
  };
  const body = [
    h("h3.name", {}, "Keep these attributes"),
    h("div.wrap", {}, attributes.map(keep)),
    h("h3.name", {}, "Add an attribute"),
    row(name, "is yes where", rules, button("Add", add)),
    h("h3.name", {}, "The new space"),
    hint(HELP),
    element,
  ];
  write();
  dialog("Project into another space", body, { label: "Project", run, mark });
}

export function editProjection({ id, projection }) {
  editText("Projection", hint(HELP), projection, (text) => perform("projection", { diagram: id, text }));
}
