// The attributes of the current diagram, on shelves between which they are dragged.

import { button, field, hint, section, select } from "./controls.js";
import { h } from "./dom.js";
import { menu } from "./menu.js";
import { act } from "./store.js";

const SHELVES = { rows: "Rows", columns: "Columns", hidden: "Hidden" };
const DRAGGED = "application/x-diav-attribute";

/** Lays the diagram out with one attribute moved to a place on a shelf, or fixed at a value. */
function put(diagram, name, { shelf, place = Infinity, value }) {
  const lists = { rows: [...diagram.rows], columns: [...diagram.columns] };
  const slice = Object.entries(diagram.slice).filter(([other]) => other !== name);
  for (const [key, names] of Object.entries(lists)) {
    lists[key] = names.filter((other) => other !== name);
    if (key === shelf) lists[key].splice(place, 0, name);
  }
  if (value !== undefined) slice.push([name, value]);
  act("layout", { diagram: diagram.id, ...lists, slice: Object.fromEntries(slice) });
}

function moves(diagram, shelf, { name, kind, values }) {
  const place = diagram[shelf].indexOf(name);
  const to = (label, where, disabled) => ({ label, disabled, run: () => put(diagram, name, where) });
  return [
    ...Object.entries(SHELVES).map(
      ([key, label]) => key !== shelf && to(`Move to ${label.toLowerCase()}`, { shelf: key }),
    ),
    shelf !== "hidden" && to("Move outward", { shelf, place: place - 1 }, place === 0),
    shelf !== "hidden" && to("Move inward", { shelf, place: place + 1 }, place === diagram[shelf].length - 1),
    kind !== "numeric" && diagram.kind === "cells" && to("Slice at one value", { value: values[0] }),
  ];
}

function chip(diagram, shelf, attribute) {
  const { name, kind, values } = attribute;
  const listed = kind !== "numeric";
  const attributes = {
    draggable: "true",
    title: listed ? values.slice(0, 20).join(", ") : "A number",
    "aria-label": name,
    "aria-haspopup": "menu",
    onclick: menu(() => moves(diagram, shelf, attribute)),
    ondragstart: (event) => event.dataTransfer.setData(DRAGGED, name),
  };
  return h("button.chip", attributes, name, listed && h("small", {}, values.length));
}

function shelfOf(diagram, shelf, byName) {
  const chips = diagram[shelf].map((name) => chip(diagram, shelf, byName.get(name)));
  const ondragover = (event) => {
    if (!event.dataTransfer.types.includes(DRAGGED)) return;
    event.preventDefault();
    element.classList.add("over");
  };
  const ondragleave = () => element.classList.remove("over");
  const ondrop = (event) => {
    const name = event.dataTransfer.getData(DRAGGED);
    if (!name) return;
    event.preventDefault();
    const passed = (box) =>
      event.clientY > box.bottom || (event.clientY > box.top && event.clientX > box.left + box.width / 2);
    const place = chips.filter(
      (other) => other.ariaLabel !== name && passed(other.getBoundingClientRect()),
    ).length;
    put(diagram, name, { shelf, place });
  };
  const attributes = { role: "group", "aria-label": SHELVES[shelf], ondragover, ondragleave, ondrop };
  const element = h("div.shelf", attributes, chips.length ? chips : hint("Drag an attribute here"));
  return [h("h3.shelf-name", {}, SHELVES[shelf]), element];
}

export function shelves(diagram) {
  const byName = new Map(diagram.attributes.map((attribute) => [attribute.name, attribute]));
  const slice = ([name, chosen]) => {
    const choices = [...byName.get(name).values, [undefined, "(stop slicing)"]];
    const fix = (value) => put(diagram, name, value === undefined ? { shelf: "rows" } : { value });
    return field(name, select(`Slice of ${name}`, choices, chosen, fix));
  };
  const slices = Object.entries(diagram.slice).map(slice);
  const arrange = () => act("arrange", { diagram: diagram.id });
  return section(
    "Layout",
    button("Arrange", arrange, {
      symbol: "wand",
      kind: "quiet",
      title: "Search for the clearest rows and columns",
    }),
    Object.keys(SHELVES).map((shelf) => shelfOf(diagram, shelf, byName)),
    slices.length > 0 && [h("h3.shelf-name", {}, "Slice"), slices],
  );
}
