// The small parts that every panel is made of.

import { h } from "./dom.js";
import { icon } from "./icons.js";

export const number = (value) => (/^\d+$/.test(value) ? BigInt(value) : value).toLocaleString("en");
export const count = (value, noun) => `${number(value)}\u00a0${noun}${String(value) === "1" ? "" : "s"}`;
/** Rounded down, as in the diagram's subtitle, so that 100% always means every row. */
export const percent = (share) => `${Math.floor(1000 * share + 1e-9) / 10}%`;

export function button(label, onclick, { symbol, kind = "plain", ...attributes } = {}) {
  const words = h("span", {}, label);
  return h(
    `button.button.${kind}`,
    { type: "button", onclick, ...attributes },
    symbol && icon(symbol),
    words,
  );
}

export function iconButton(symbol, label, onclick, attributes = {}) {
  const named = { type: "button", title: label, "aria-label": label, onclick, ...attributes };
  return h("button.button.quiet.square", named, icon(symbol));
}

/** A drop-down list of `[value, label]` pairs, or of strings that are both. Values may be of any type. */
export function select(label, choices, chosen, onchoose) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  const onchange = () => onchoose(pairs[list.selectedIndex][0]);
  const options = pairs.map(([value, words]) => h("option", { selected: value === chosen }, words));
  const list = h("select", { "aria-label": label, onchange }, options);
  return list;
}

export function checkbox(label, checked, onswitch, title) {
  const onchange = (event) => onswitch(event.target.checked);
  const box = h("input", { type: "checkbox", "aria-label": label, checked, onchange });
  return h("label.check", { title }, box, label);
}

export const field = (label, control, title) => h("label.field", { title }, h("span", {}, label), control);
export const row = (...children) => h("div.row", {}, children);
export const hint = (...words) => h("p.hint", {}, words);
export const empty = (title, words) => h("div.empty", {}, h("strong", {}, title), hint(words));

export function section(title, actions, ...children) {
  return h(
    "section.section",
    { "aria-label": title },
    h("header", {}, h("h2", {}, title), actions),
    children,
  );
}

/** Large figures with their names, from `[name, value]` pairs. */
export function figures(pairs) {
  const one = ([name, value]) => h("div", {}, h("dt", {}, name), h("dd", { "aria-label": name }, value));
  return h("dl.figures", {}, pairs.filter(Boolean).map(one));
}

/** A rule's text, which wraps between conditions rather than inside them. */
export function ruleText(text) {
  return h(
    "code.rule",
    {},
    text.split(/(?<=\])(?=[[ ])/).map((part) => h("span", {}, part)),
  );
}
