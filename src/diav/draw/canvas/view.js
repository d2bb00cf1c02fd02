// The diagram view of the workbench, the notebook widget and saved HTML files. It paints what
// diav.draw.live computes. diav.draw.webpage joins this folder into one module.
//
//   const view = createView(element, { ask, onSelect, onHover });
//   await view.show(description)  from live.describe; keeps the pan and zoom if the layout is the same
//   view.outline(rule)            a position in the first panel's rules, rule text, or null
//   view.setTool("pan" | "select"), view.fit(), view.zoomBy(factor), view.destroy()
//
//   ask(request)         resolves to live.answer(picture, request); optional
//   onSelect(selection)  a click, the space bar or a dragged rectangle:
//                        { panel, rows: [start, stop], columns: [start, stop], shift, alt }
//   onHover(cell)        { panel, row, column }, or null
//
// Rows and columns are decimal strings outside the view, and BigInts inside it. The view fills
// an element that has a height, and otherwise takes the height that the picture needs. It lives in
// an open shadow root and inherits its text colour. Each panel's canvas has the class "cells", and
// its locate(row, column) gives the middle of a cell in client coordinates.

import { clamp, latestOnly, make, WIDE } from "./basics.js";
import { layoutKey, Panel, sameCell } from "./panel.js";
import { STYLE } from "./style.js";
import { unpacked } from "./tiles.js";
import { cardOf, legendOf, otherRules } from "./words.js";

const LAYERS = { fills: "Colours", marks: "Symbols", outlines: "Outlines", grid: "Grid" };

export class View {
  constructor(element, { ask, onSelect, onHover }) {
    Object.assign(this, {
      ask,
      onSelect,
      onHover,
      panels: [],
      tool: "pan",
      buttons: {},
      turn: 0,
      pointed: 0,
    });
    this.layers = { fills: true, marks: true, outlines: true, grid: true };
    this.askLatest = latestOnly((error) => this.report(error));
    this.titles = make("div", { class: "titles" });
    this.sheet = make("div", { class: "panels" });
    this.legend = make("aside", { class: "legend", "aria-label": "Legend" });
    this.card = make("div", { class: "card", role: "tooltip", hidden: "" });
    this.spoken = make("div", { class: "spoken", "aria-live": "polite" });
    this.trouble = make("p", { role: "alert", hidden: "" });
    const header = make("header", {}, this.titles, this.toolbar());
    const body = make("div", { class: "body" }, this.sheet, this.legend);
    this.root = make("div", { class: "view" }, header, this.trouble, body, this.card, this.spoken);
    // JupyterLab would otherwise take the arrow keys for itself.
    this.host = make("div", { class: "diav-view", "data-lm-suppress-shortcuts": true });
    const [shadow, style] = [this.host.attachShadow({ mode: "open" }), new CSSStyleSheet()];
    style.replaceSync(STYLE);
    shadow.adoptedStyleSheets = [style];
    shadow.append(this.root);
    element.append(this.host);
    this.refresh();
  }

  toolbar() {
    const button = (key, text, label, action) => {
      this.buttons[key] = make("button", { type: "button", title: label }, text);
      if (text.length === 1) this.buttons[key].setAttribute("aria-label", label);
      this.buttons[key].onclick = action;
      return this.buttons[key];
    };
    const toggle = (layer) => () => {
      this.layers[layer] = !this.layers[layer];
      this.refresh();
    };
    const layers = Object.entries(LAYERS).map(([key, text]) =>
      button(key, text, "Show or hide", toggle(key)),
    );
    return make(
      "div",
      { class: "tools" },
      make("div", { class: "group layers" }, ...layers),
      make(
        "div",
        { class: "group" },
        button("out", "−", "Zoom out", () => this.zoomBy(0.5)),
        button("in", "+", "Zoom in", () => this.zoomBy(2)),
        button("fit", "Fit", "Show the whole diagram", () => this.zoomBy(0)),
      ),
    );
  }

  refresh() {
    for (const layer of Object.keys(LAYERS))
      this.buttons[layer].setAttribute("aria-pressed", this.layers[layer]);
    for (const panel of this.panels) panel.invalidate();
  }

  async show(description) {
    const turn = ++this.turn;
    const tilesOf = ({ tile, detail }) => Promise.all([unpacked(tile), detail && unpacked(detail)]);
    const tiles = await Promise.all(description.panels.map(tilesOf));
    if (turn !== this.turn) return;
    const { title, subtitle, legend, notes, panels } = description;
    this.titles.replaceChildren(make("h2", {}, title), make("p", { class: "soft" }, subtitle));
    if (panels[0].grid !== this.grid) this.layers.grid = this.grid = panels[0].grid;
    this.keepPanels(panels);
    for (const [at, panel] of this.panels.entries()) panel.load(panels[at], ...tiles[at]);
    this.arrange(description.across);
    const paragraphs = notes.map((note) => make("p", { class: "soft" }, note));
    this.legend.replaceChildren(
      ...legendOf(panels.length > 1 ? legend : [...panels[0].legend, ...legend], this.panels[0]),
      ...otherRules(this.panels, legend, this.host.offsetWidth >= WIDE),
      ...paragraphs,
    );
    this.legend.hidden = !this.legend.children.length;
    this.buttons.outlines.hidden = !tiles.some(([tile]) => tile.outlines.length);
    this.buttons.marks.hidden = !tiles.some(([tile]) => tile.marks.length || tile.dots);
    this.trouble.hidden = true;
    for (const panel of this.panels) panel.resize();
    this.refresh();
    const told = this.panels.includes(this.told) ? this.told : null;
    this.tell(told, told?.cursor, false);
  }

  /** Panels whose layout stays the same keep their camera, their cursor and the focus. */
  keepPanels(described) {
    const old = this.panels;
    this.panels = described.map((data, at) =>
      old[at]?.key === layoutKey(data) ? old[at] : new Panel(this, at, data),
    );
    const dropped = old.filter((panel) => !this.panels.includes(panel));
    for (const panel of dropped) panel.destroy();
    if (dropped.length || old.length !== this.panels.length) {
      this.sheet.replaceChildren(...this.panels.map((panel) => panel.element));
    }
  }

  arrange(across) {
    const several = this.panels.length > 1;
    const width = clamp(Math.max(...this.panels.map((panel) => panel.natural()[0])) * 0.7, 280, 400);
    this.sheet.classList.toggle("sheet", several);
    this.sheet.style.setProperty(
      "--least",
      across ? `max(${width}px, ${100 / (across + 1) + 1}%)` : `${width}px`,
    );
    for (const panel of this.panels) {
      const height = several
        ? clamp(panel.natural()[1] * 0.7, 200, 420)
        : clamp(panel.natural()[1], 260, 560);
      panel.stage.style.setProperty("--height", `${Math.round(height)}px`);
    }
  }

  zoomBy(factor) {
    for (const panel of this.panels) {
      if (panel.twins()[0] !== panel) continue;
      panel.point(null);
      panel.zoomBy(factor);
    }
  }

  async outline(rule) {
    const [turn, [panel]] = [++this.pointed, this.panels];
    if (!panel) return;
    const known = panel.data.rules.filter((each, at) => at === rule || each.text === rule);
    const asks = !known.length && typeof rule === "string" && this.ask && panel.data.asks;
    // Text that is not yet a rule outlines nothing.
    const reply = asks && (await this.ask({ kind: "outline", panel: 0, rule }).catch(() => null));
    if (turn !== this.pointed || panel !== this.panels[0]) return;
    for (const twin of panel.twins()) twin.traced = reply?.outlines ?? known;
    this.refresh();
  }

  /** Shows a cell's card at once, and again when Python has said more. */
  tell(panel, cell, spoken) {
    this.told = panel;
    const dragging = cell && panel.press && panel.anchor && !sameCell(panel.anchor, cell);
    this.card.hidden = !cell || Boolean(dragging);
    const place = cell ? { panel: panel.index, row: String(cell.row), column: String(cell.column) } : null;
    this.onHover?.(place);
    if (this.card.hidden) return;
    const [known, { data }] = [panel.known(cell), panel];
    this.fillCard(panel, cell, known, spoken);
    if (!this.ask || !data.asks) return;
    const wanted = () => panel.cursor === cell && panel.data === data;
    this.askLatest(async () => {
      const card = wanted() && (await this.ask({ kind: "cell", ...place }));
      if (wanted())
        this.fillCard(panel, cell, { ...known, ...card, values: known.values, rules: known.rules }, spoken);
    });
  }

  fillCard(panel, cell, content, spoken) {
    const { card } = this;
    card.replaceChildren(...cardOf(content, panel.data.rules));
    const [spot, box] = [panel.locate(cell), this.root.getBoundingClientRect()];
    const [x, y, gap] = [spot.x - box.left, spot.y - box.top, panel.x.scale / 2 + 12];
    const left = x + gap + card.offsetWidth > box.width ? x - gap - card.offsetWidth : x + gap;
    card.style.left = `${Math.max(0, left)}px`;
    card.style.top = `${Math.max(0, Math.min(y + 10, box.height - card.offsetHeight))}px`;
    if (spoken)
      this.spoken.textContent = [...card.querySelectorAll("dt, dd, p")].map((e) => e.textContent).join(", ");
  }

  report(error) {
    this.trouble.textContent = `The view could not be brought up to date: ${error.message ?? error}`;
    this.trouble.hidden = false;
  }

  destroy() {
    this.turn++;
    for (const panel of this.panels) panel.destroy();
    this.panels = [];
    this.host.remove();
  }
}

export function createView(element, options = {}) {
  const view = new View(element, options);
  return {
    show: (description) => view.show(description),
    outline: (rule) => view.outline(rule),
    setTool: (tool) => void (view.tool = tool),
    fit: () => view.zoomBy(0),
    zoomBy: (factor) => view.zoomBy(factor),
    destroy: () => view.destroy(),
  };
}
