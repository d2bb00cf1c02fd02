// A table's columns: the dialog that lists how each was read, and the question about one in doubt.

import { button, count, hint, number, select } from "./controls.js";
import { dialog } from "./dialog.js";
import { byId, fill, h } from "./dom.js";
import { act, perform, store } from "./store.js";

const PAGE = 50;
const USES = [
  ["attribute", "Automatic"],
  ["weights", "Weights"],
  ["counts", "Counts"],
  ["ignored", "Leave out"],
];

const capital = (words) => words[0].toUpperCase() + words.slice(1);
const openTable = () => store.state.examples?.table;

/** Redraws the dialog while it is open. */
let redraw;

/** The doubt, with a button for each answer. `run(op, details)` carries one out. */
function question({ column, text, types, line }, table, run) {
  const answer = (label, op, details) => button(label, () => run(op, details));
  const isClass = column === table.target;
  const label = (type) => (isClass ? "They are classes: read them as words" : capital(table.types[type]));
  return [
    h("p", {}, line && `Line ${number(line)}: `, line ? text : capital(text)),
    h(
      "div.answers",
      {},
      types.map((type) => answer(label(type), "column", { name: column, type })),
      isClass
        ? answer("Use no class column", "target", { column: null })
        : answer("Leave it out", "column", { name: column, use: "ignored" }),
    ),
  ];
}

export function renderColumns() {
  const table = openTable();
  const [doubt, ...others] = table?.doubts ?? [];
  byId("doubt").hidden = !doubt;
  const isClass = doubt?.column === table?.target;
  fill(
    byId("doubt"),
    doubt && [
      h("h2", {}, isClass ? `Is “${doubt.column}” the class?` : `What does “${doubt.column}” hold?`),
      question(doubt, table, act),
      hint(
        isClass ? "Or pick another column under Class." : "It is left out until you say.",
        others.length > 0 && ` After it, ${count(others.length, "more column")} to settle.`,
      ),
    ],
  );
  redraw?.();
}

function columnRows({ name, read, type, use, samples }, table, run, failure) {
  const types = Object.entries(table.types).map(([value, words]) => [value, capital(words)]);
  const doubt = table.doubts.find(({ column }) => column === name);
  const change = (key) => (value) => run("column", { name, [key]: value });
  const remark = (content) => h("tr.remark", {}, h("td", { colspan: 4 }, content));
  return [
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("p.name", {}, name), hint(samples.join(" · "))),
      h(doubt ? "td.doubted" : "td", {}, read),
      h("td", {}, select(`Type of ${name}`, [["", "Automatic"], ...types], type, change("type"))),
      h("td", {}, select(`Use of ${name}`, USES, use, change("use"))),
    ),
    failure?.name === name && remark(h("p.problem", { role: "alert" }, failure.message)),
    doubt && remark(h("div.doubt", {}, question(doubt, table, run))),
  ];
}

/** Lists the columns that match a search, some at a time, since a table may have thousands. */
export function editColumns() {
  let [shown, failure] = [PAGE, null];
  const [body, foot] = [h("tbody"), h("div.row")];
  const show = (most) => {
    shown = most;
    redraw();
  };
  const search = h("input", {
    type: "text",
    "aria-label": "Find a column",
    placeholder: "Find a column by its name, or by how it was read",
    oninput: () => show(PAGE),
    onkeydown: (event) => event.key !== "Enter",
  });
  const run = (op, details) => {
    failure = null;
    perform(op, details).catch((error) => {
      failure = { name: details.name, message: (error.line ? `Line ${error.line}: ` : "") + error.message };
      redraw?.();
    });
  };
  const headings = ["Column", "Read as", "Type", "Use"].map((words) => h("th", { scope: "col" }, words));
  const list = h("table.columns", {}, h("thead", {}, h("tr", {}, headings)), body);
  const help = hint("A weight says how much a row matters. A count says how often it was seen.");
  const box = dialog("Columns", [search, h("div.scroll.tall", {}, list), foot, help]);
  box.classList.add("wide");
  box.addEventListener("close", () => {
    redraw = null;
  });
  redraw = () => {
    const table = openTable();
    if (!table) return box.close();
    const wanted = search.value.trim().toLowerCase();
    const found = table.readings.filter(({ name, read }) =>
      `${name}\n${read}`.toLowerCase().includes(wanted),
    );
    const listed = found.slice(0, shown);
    fill(
      body,
      listed.map((column) => columnRows(column, table, run, failure)),
    );
    fill(
      foot,
      h("p.hint.grow", {}, `${number(listed.length)} of ${count(table.columns.length, "column")}`),
      found.length > shown && button("Show more", () => show(shown + PAGE)),
    );
  };
  redraw();
}
