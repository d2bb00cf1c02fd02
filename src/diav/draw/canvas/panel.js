// Panels: one canvas each, with its camera, its tiles and its input.

import { BAND, clamp, INK, latestOnly, LINE, lowerBound, make, NAME, snap, sum } from "./basics.js";
import { listen } from "./input.js";
import { bandsFor, firstBanded, isLabelled, longestName, paintMargin, textWidth, widest } from "./margins.js";
import { FINE, Side } from "./side.js";
import {
  paintAllImages,
  paintBoxes,
  paintImages,
  paintLines,
  paintMarks,
  paintOutline,
  paintOutlines,
  placed,
  unpacked,
} from "./tiles.js";
import { legendOf } from "./words.js";

const ACCENT = "#0b63ce";
const TRACE = "#d6006e";

export class Panel {
  constructor(view, index, data) {
    Object.assign(this, { view, index, zoom: 1, pointers: new Map(), key: layoutKey(data) });
    this.y = new Side(data.size[0], data.rows);
    this.x = new Side(data.size[1], data.columns);
    this.canvas = make("canvas", { class: "cells", tabindex: 0, role: "application" });
    this.canvas.locate = (row, column) => this.locate({ row: BigInt(row), column: BigInt(column) });
    this.stage = make("div", { class: "stage" }, this.canvas);
    this.place = make("p", { class: "place soft", hidden: "" });
    this.heading = make("h3");
    this.caption = make("figcaption", { class: "legend" });
    this.element = make("figure", {}, this.heading, this.stage, this.place, this.caption);
    this.fetchLatest = latestOnly((error) => view.report(error));
    this.observer = new ResizeObserver(() => this.resize());
    this.observer.observe(this.stage);
    listen(this);
  }

  load(data, overview, detail) {
    Object.assign(this, { data, overview, detail, asked: null, traced: [] });
    // Zoomed in, the old tile is a better stand-in for the new one than the overview is.
    if (this.zoom === 1 || !data.tiled) this.tile = null;
    this.heading.textContent = data.heading;
    this.heading.hidden = !data.heading;
    const caption =
      data.caption.length && make("p", {}, ...data.caption.map((text) => make("div", {}, text)));
    const legend = this.view.panels.length > 1 ? legendOf(data.legend, this) : [];
    this.caption.replaceChildren(...[caption, ...legend].filter(Boolean));
    this.caption.hidden = !this.caption.children.length;
    const keys = "Arrows move between cells, space selects, plus and minus zoom, and 0 fits.";
    this.canvas.setAttribute("aria-label", `${data.heading || "Diagram"}. ${keys}`);
    this.resize();
  }

  /** The width and height in which every cell would be comfortable. */
  natural() {
    const [wide, high] = this.data.cell;
    const width = Number(this.x.size) * wide + sum(this.y.strips.map((strip) => widest(strip) + 10));
    const height = Number(this.y.size) * high * 1.2 + this.x.strips.length * BAND;
    return [width + longestName(this.x) + 30, height + 90];
  }

  resize() {
    const [width, height] = [this.stage.clientWidth, this.stage.clientHeight];
    if (!width || !this.data) return;
    const { x, y } = this;
    const [fresh, offsets] = [!x.bands, [y.offset, x.offset]];
    x.names = Math.min(longestName(x) + 12, 0.2 * width);
    y.names = 22;
    x.bands = y.bands = [];
    // The bands depend on the scale, and the scale on the bands.
    for (let pass = 0; pass < 3; pass++) {
      [x.margin, y.margin] = [sum(y.bands) + 10, sum(x.bands) + 10];
      x.room = Math.max(20, width - x.margin - x.names);
      y.room = Math.max(20, height - y.margin - y.names);
      this.fitScales();
      if (pass === 2) break;
      [x.bands, y.bands] = [bandsFor(x, 0.34 * height, true), bandsFor(y, 0.34 * width, false)];
      const thickness = (at) => y.bands[Math.min(at, y.bands.length - 1)];
      y.stepped = y.strips.some((strip, at) => textWidth(strip.name, NAME) > thickness(at) - 3);
      y.names = 10 + LINE * (y.stepped ? y.bands.length : 1);
    }
    this.place.hidden = [x, y].every(isLabelled);
    this.setCamera(this.zoom, offsets);
    if (fresh && this.data.window) this.frame(this.data.window);
    this.paint();
  }

  /** Cells keep their shape unless that would leave a lopsided diagram as a sliver. */
  fitScales() {
    const sides = [this.x, this.y];
    const most = sides.map((side, at) => Math.min(side.room / Number(side.size) / this.data.cell[at], 2.4));
    const least = Math.min(...most);
    sides.forEach((side, at) => {
      const stretched = least < 0.6 ? Math.min(most[at], Math.max(least, 1)) : least;
      side.largest = this.data.cell[at] * 4;
      side.fitted = side.scale = this.data.cell[at] * stretched;
    });
  }

  scaleOf(side) {
    return Math.min(side.fitted * this.zoom, side.largest);
  }

  setZoom(zoom) {
    this.zoom = clamp(zoom, 1, Math.max(...[this.x, this.y].map((side) => side.largest / side.fitted)));
  }

  setCamera(zoom, offsets) {
    this.setZoom(zoom);
    [this.y, this.x].forEach((side, at) => {
      side.rescale(this.scaleOf(side));
      side.moveTo(offsets[at]);
    });
    this.invalidate();
  }

  frame({ rows, columns }) {
    const needed = (side, [from, to]) => side.room / Number(BigInt(to) - BigInt(from)) / side.fitted;
    const offsets = [rows, columns].map(([start]) => BigInt(start) * BigInt(FINE));
    this.setCamera(Math.min(needed(this.y, rows), needed(this.x, columns)), offsets);
  }

  zoomBy(factor, left = (this.x.start + this.x.end) / 2, top = (this.y.start + this.y.end) / 2) {
    if (!this.x.bands) return;
    this.setZoom(this.zoom * factor);
    this.x.zoomAt(left, this.scaleOf(this.x));
    this.y.zoomAt(top, this.scaleOf(this.y));
    this.moved();
  }

  panBy(right, down) {
    this.x.moveTo(this.x.offset + this.x.span(right));
    this.y.moveTo(this.y.offset + this.y.span(down));
    this.moved();
  }

  /** The panels with this one's layout, itself included. They move together and share a cursor. */
  twins() {
    return this.view.panels.filter((panel) => panel.key === this.key && panel.x.bands);
  }

  moved() {
    for (const twin of this.twins()) twin.setCamera(this.zoom, [this.y.offset, this.x.offset]);
  }

  cellAt(left, top) {
    return { row: this.y.cell(top), column: this.x.cell(left) };
  }

  contains(left, top) {
    return left >= this.x.start && left < this.x.end && top >= this.y.start && top < this.y.end;
  }

  locate({ row, column }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return {
      x: left + this.x.pixel(column) + this.x.scale / 2,
      y: top + this.y.pixel(row) + this.y.scale / 2,
    };
  }

  invalidate() {
    this.pending ||= requestAnimationFrame(() => this.paint());
  }

  covers({ rows, columns }) {
    const within = (side, [start, stop]) => start <= side.visible()[0] && side.visible()[1] <= stop;
    return within(this.y, rows) && within(this.x, columns);
  }

  /** Whether a tile's blocks are single cells, or small enough not to be seen. */
  isSharp({ block }, pixels) {
    return [this.y, this.x].every((side, at) => block[at] === 1 || block[at] * side.scale <= pixels);
  }

  /** Asks for the tile that the screen needs, unless the last one asked for will do. */
  fetchTile() {
    const { y, x, data, asked } = this;
    if (!data.tiled || !this.view.ask || this.overviewSuffices()) return;
    if (asked && this.covers(asked) && Math.abs(Math.log2(this.zoom / asked.zoom)) < 0.5) return;
    const [rows, columns] = [y, x].map((side) => side.visible(side.length / 5));
    const resolution = [y, x].map((side) => clamp(Math.round(side.length), 1, 1200));
    this.asked = { rows, columns, zoom: this.zoom };
    this.fetchLatest(async () => {
      if (data !== this.data) return;
      const request = { kind: "tile", rows: rows.map(String), columns: columns.map(String), resolution };
      const tile = await unpacked(await this.view.ask(request));
      await this.prepare(tile);
      if (data === this.data) this.tile = tile;
      this.invalidate();
    });
  }

  /** Makes a new tile's images a few in each frame, while the old tile still shows. */
  async prepare(tile) {
    const nowhere = new OffscreenCanvas(1, 1).getContext("2d");
    while (!paintImages(nowhere, tile, ...this.placesOf(tile), performance.now() + 6)) {
      await new Promise(requestAnimationFrame);
    }
  }

  placesOf({ rows, columns, shape }) {
    return [placed(this.y, rows, shape[0]), placed(this.x, columns, shape[1])];
  }

  overviewSuffices() {
    return this.zoom === 1 || (!this.overview.fine && this.isSharp(this.overview, 1.5));
  }

  /** The tiles to paint, the best last. The overview lies under any that leaves a part bare. */
  tiles() {
    const better = this.detail ?? this.tile;
    if (!better || this.overviewSuffices()) return [this.overview];
    if (this.overview.fine && !this.covers(better)) return [this.overview];
    return this.covers(better) && !this.detail ? [better] : [this.overview, better];
  }

  paint() {
    cancelAnimationFrame(this.pending);
    this.pending = 0;
    const { canvas, x, y } = this;
    if (!x.bands) return;
    const size = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const context = canvas.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.fillStyle = "#fff";
    context.fillRect(0, 0, canvas.clientWidth + 1, canvas.clientHeight + 1);
    context.save();
    context.beginPath();
    context.rect(x.start, y.start, snap(x.length), snap(y.length));
    context.clip();
    this.paintCells(context);
    this.paintPointing(context);
    context.restore();
    Object.assign(context, { strokeStyle: INK, lineWidth: 1 });
    context.strokeRect(x.start - 0.5, y.start - 0.5, snap(x.length) + 1, snap(y.length) + 1);
    paintMargin(context, x, y, true, this.cursor?.column);
    paintMargin(context, y, x, false, this.cursor?.row);
    this.describePlace();
    this.fetchTile();
  }

  paintCells(context) {
    const { layers } = this.view;
    const deadline = performance.now() + 8;
    let top;
    for (const tile of this.tiles()) {
      const [y, x] = this.placesOf(tile);
      top = [
        context,
        layers.fills ? tile : { ...tile, palette: tile.palette.map(() => ({ ink: INK })) },
        y,
        x,
      ];
      if (!layers.fills) continue;
      const paint = tile === this.detail ? paintImages : paintAllImages;
      if ((y.last - y.first) * (x.last - x.first) <= 6000) paintBoxes(context, tile, y, x);
      else if (!paint(context, tile, y, x, deadline)) this.invalidate();
    }
    if (layers.grid) {
      paintLines(context, this.x, this.y, true);
      paintLines(context, this.y, this.x, false);
    }
    if (layers.outlines) paintOutlines(...top);
    if (layers.marks) paintMarks(...top);
  }

  /** The rule that is pointed at, the rectangle that is being selected, and the cursor. */
  paintPointing(context) {
    const { x, y, cursor, anchor } = this;
    const onScreen = (side) => (span) => span.map((pixel) => clamp(pixel, side.start - 9, side.end + 9));
    const outline = (rows, columns, colour) =>
      paintOutline(context, rows.map(onScreen(y)), columns.map(onScreen(x)), {
        colour,
        inset: 1,
        width: 2.4,
      });
    for (const rule of this.traced) {
      if (!rule.empty) outline(y.traced(rule.rows), x.traced(rule.columns), TRACE);
    }
    const mark = ({ rows, columns }, washed) => {
      const down = onScreen(y)(rows.map((row) => y.pixel(row)));
      const across = onScreen(x)(columns.map((column) => x.pixel(column)));
      context.fillStyle = `${ACCENT}30`;
      if (washed) context.fillRect(across[0], down[0], across[1] - across[0], down[1] - down[0]);
      outline([down], [across], ACCENT);
    };
    if (this.kept && !anchor) mark(this.kept, true);
    if (cursor) mark(rectangle(anchor ?? cursor, cursor), anchor);
  }

  /** Writes the values of the outer attributes that have given up their bands. */
  describePlace() {
    const values = [this.y, this.x].flatMap((side) => {
      const [first, last] = [side.cell(side.start), side.cell(side.end - 0.01)].map((c) => side.levels(c));
      return side.strips.slice(0, firstBanded(side)).map(({ name, labels }, at) => {
        const ends = new Set([labels[first[at]], labels[last[at]]]);
        return `${name}=${[...ends].join("→")}`;
      });
    });
    const hint = [this.y, this.x].every(isLabelled) ? "" : "Zoom in to see the inner attributes.";
    const text = values.length ? `Within ${values.join(", ")}` : hint;
    if (this.place.textContent !== text) this.place.textContent = this.place.title = text;
  }

  /** What can be said of a cell without asking Python. */
  known({ row, column }) {
    const { y, x, data } = this;
    const [down, across] = [y.levels(row), x.levels(column)];
    const values = (side, levels) => side.strips.map(({ name, labels }, at) => [name, labels[levels[at]]]);
    const allows = (allowed, levels) => allowed.every((flags, at) => !flags || flags[levels[at]]);
    const covers = (rule) => !rule.empty && allows(rule.rows, down) && allows(rule.columns, across);
    return {
      values: [...values(y, down), ...values(x, across)],
      rules: data.rules.flatMap((rule, at) => (covers(rule) ? [at] : [])),
      answers: [],
      shown: this.shownIn(row, column),
      ...data.cards?.[row * x.size + column],
    };
  }

  /** The legend's words for a cell's fill and symbols. */
  shownIn(row, column) {
    const holds = ({ fine, rows, columns }) =>
      fine && rows[0] <= row && row < rows[1] && columns[0] <= column && column < columns[1];
    const tile = [this.detail, this.tile, this.overview].find((each) => each && holds(each));
    if (!tile) return [];
    const at = Number(row - tile.rows[0]) * tile.shape[1] + Number(column - tile.columns[0]);
    const marks = tile.marks.filter(({ cells }) => cells[lowerBound(cells, at)] === at);
    const named = marks.map(({ name, symbol }) => (name ? `${symbol} ${name}` : symbol));
    return [tile.palette[tile.fills[at]].name, ...named].filter(Boolean);
  }

  point(cell, spoken = false) {
    if (!spoken && sameCell(cell, this.cursor)) return;
    for (const twin of this.twins()) {
      twin.cursor = cell;
      twin.invalidate();
    }
    this.view.tell(this, cell, spoken);
  }

  select(from, to, event) {
    const { rows, columns } = rectangle(from, to);
    const [shift, alt] = [event.shiftKey, event.altKey];
    this.anchor = null;
    for (const panel of this.view.panels) panel.kept = null;
    if (this.view.keepsSelection) this.kept = { rows, columns };
    this.view.refresh();
    this.view.onSelect?.({
      panel: this.index,
      rows: rows.map(String),
      columns: columns.map(String),
      shift,
      alt,
    });
  }

  destroy() {
    this.observer.disconnect();
    cancelAnimationFrame(this.pending);
    this.data = this.x.bands = null;
  }
}

export const layoutKey = ({ size, rows, columns }) => JSON.stringify([size, rows, columns]);

export const sameCell = (one, other) => one?.row === other?.row && one?.column === other?.column;

function rectangle(from, to) {
  const range = (a, b) => (a < b ? [a, b + 1n] : [b, a + 1n]);
  return { rows: range(from.row, to.row), columns: range(from.column, to.column) };
}
