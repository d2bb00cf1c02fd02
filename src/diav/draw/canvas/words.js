// Words: the legend and the card.

import { counted, make } from "./basics.js";
import { paintBoxes, paintMarks, paintOutlines } from "./tiles.js";

function sampleOf(tile) {
  const side = Math.round(18 * devicePixelRatio);
  const canvas = make("canvas", { width: side, height: side, "aria-hidden": true });
  const context = canvas.getContext("2d");
  context.scale(side / 18, side / 18);
  const place = { size: 18, first: 0, last: 1, edge: (at) => 18 * at };
  for (const paint of [paintBoxes, paintOutlines, paintMarks]) {
    paint(context, { ...tile, fills: [tile.fills] }, place, place);
  }
  return canvas;
}

function entryOf({ text, sample, rule }, panel) {
  const item = make("li", {}, sample && sampleOf(sample), make("span", {}, text));
  if (rule === null) return item;
  const trace = (rules) => () => {
    for (const twin of panel.twins()) {
      twin.traced = rules;
      twin.invalidate();
    }
  };
  Object.assign(item, { className: "rule", tabIndex: 0 });
  item.onpointerenter = item.onfocus = trace([panel.data.rules[rule]]);
  item.onpointerleave = item.onblur = trace([]);
  return item;
}

function scaleOf({ colours, labels }) {
  const bar = make("div", { class: "bar" });
  bar.style.background = `linear-gradient(to right, ${colours.join()})`;
  return make(
    "div",
    {},
    bar,
    make("div", { class: "ticks soft" }, ...labels.map((l) => make("span", {}, l))),
  );
}

export function legendOf(sections, panel) {
  return sections.map(({ heading, listed, scale, entries }) => {
    const list = make("ul", {}, ...entries.map((entry) => entryOf(entry, panel)));
    return make(
      "section",
      listed ? { class: "listed" } : {},
      make("h3", {}, heading),
      scale && scaleOf(scale),
      list,
    );
  });
}

const ruleText = ({ owner, text }) => (owner ? `${owner}: ${text}` : text);

/** The panels' rules that no legend quotes. */
export function otherRules(panels, legend, beside) {
  const seen = new Set();
  const isNew = (text) => !seen.has(text) && seen.add(text);
  const entries = panels.flatMap((panel) => {
    const sections = [...panel.data.legend, ...(panel.index ? [] : legend)];
    const quoted = new Set(sections.flatMap((section) => section.entries.map((entry) => entry.rule)));
    return panel.data.rules.flatMap((rule, at) =>
      quoted.has(at) || !isNew(ruleText(rule)) ? [] : [entryOf({ text: ruleText(rule), rule: at }, panel)],
    );
  });
  if (!entries.length) return [];
  const summary = make("summary", {}, `Rules to point at (${entries.length})`);
  const details = make("details", { class: "listed" }, summary, make("ul", {}, ...entries));
  details.open = beside && details.textContent.length <= 400;
  return [details];
}

export function cardOf({ values, answers, rows, rules, shown }, all) {
  const table = (pairs) =>
    pairs.length &&
    make("dl", {}, ...pairs.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
  const lines = (texts) => texts.length && make("div", {}, ...texts.map((text) => make("p", {}, text)));
  const some = (texts, most) =>
    texts.length > most + 1 ? [...texts.slice(0, most), `and ${texts.length - most} more`] : texts;
  const inline = () =>
    lines([
      some(
        values.map((pair) => pair.join("=")),
        64,
      ).join(", "),
    ]);
  const held = [];
  if (rows) {
    const classes = some(
      rows.classes.map(([name, count]) => `${count.toLocaleString("en")} ${name}`),
      5,
    );
    held.push(
      `${rows.count ? counted(rows.count, "row") : "No rows"}${classes.length ? ": " : ""}${classes.join(", ")}`,
    );
    if (rows.count)
      held.push(
        `Row ${rows.count > 1 ? "numbers" : "number"}: ${rows.numbers.join(", ")}${rows.count > rows.numbers.length ? ", …" : ""}`,
      );
  }
  return [
    values.length > 12 ? inline() : table(values),
    answers.length ? table(answers) : lines(shown),
    lines(held),
    lines(some([...new Set(rules.map((at) => ruleText(all[at])))], 5)),
  ].filter(Boolean);
}
