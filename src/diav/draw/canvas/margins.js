// Margins: a band of labels for each attribute that can be read at the present zoom.

import { BAND, clamp, FAMILY, INK, LEGIBLE, LINE, NAME, snap, sum } from "./basics.js";
import { FINE } from "./side.js";

const FAINT = "#565d66";
const LABEL = `11px ${FAMILY}`;

const LEADING = 13;
const ROOMY = 70; // From this length on, a column's label is wrapped rather than turned.

const widths = new Map();
let ruler;

export function textWidth(text, font = LABEL) {
  if (widths.size > 20000) widths.clear();
  if (!widths.has(font + text)) {
    ruler ??= new OffscreenCanvas(1, 1).getContext("2d");
    ruler.font = font;
    widths.set(font + text, ruler.measureText(text).width);
  }
  return widths.get(font + text);
}

function shortened(text, room, font = LABEL) {
  if (textWidth(text, font) <= room) return text;
  const letters = [...text].slice(0, 80);
  while (letters.length > 1 && textWidth(`${letters.join("")}…`, font) > room) letters.pop();
  const short = letters.length > 1 ? `${letters.join("")}…` : letters[0];
  return textWidth(short, font) <= room ? short : "";
}

export /** A text in at most so many lines. They break between words or parts of words, and else anywhere. */
function wrapped(text, room, most) {
  if (most < 2 || textWidth(text) <= room) return [shortened(text, room)];
  const lines = [""];
  const pieces = text.slice(0, 80 * most).split(/(?<=[ _/])/);
  for (const piece of pieces.flatMap((each) => (textWidth(each.trimEnd()) > room ? [...each] : each))) {
    const full = lines.length < most && textWidth((lines.at(-1) + piece).trimEnd()) > room;
    lines.push(full && lines.at(-1) ? piece : lines.pop() + piece);
  }
  return lines.map((line) => shortened(line.trimEnd(), room));
}

function widest(strip) {
  const longest = () => [...strip.labels].sort((a, b) => b.length - a.length).slice(0, 200);
  strip.widest ??= Math.max(0, ...longest().map((label) => textWidth(label)));
  return strip.widest;
}

export const longestName = (side) => Math.max(0, ...side.strips.map((strip) => textWidth(strip.name, NAME)));

function write(context, text, x, y, turned) {
  if (!turned) return context.fillText(text, x, y + 0.5);
  context.save();
  context.translate(x, y);
  context.rotate(-Math.PI / 2);
  context.fillText(text, 0, 0.5);
  return context.restore();
}

/** The thickness of each band. Where strips outnumber the bands, they take turns as the zoom changes. */
export function bandsFor(side, room, upright) {
  const most = clamp(Math.floor(room / BAND), 1, 6);
  const across = (strip) => clamp(Math.ceil(widest(strip)) + 10, BAND, 150);
  const needed = (strip) => {
    const run = strip.run * side.scale;
    if (widest(strip) + 4 <= run) return BAND;
    const lines = upright && run >= ROOMY ? Math.ceil((1.2 * widest(strip)) / run) : Infinity;
    return Math.min(across(strip), BAND + LEADING * (lines - 1));
  };
  const named = (strip) => Math.max(across(strip), textWidth(strip.name, NAME) + 8);
  const [count, legible] = [side.strips.length, side.resolved(LEGIBLE).length];
  const plans = (upright ? [needed] : [named, across, needed]).map((plan) => {
    const bands = side.strips.map(plan);
    if (count <= most && count <= legible + 1) return bands;
    const thickness = Math.max(...bands);
    const fitting = Math.max(Math.floor((0.6 * room) / thickness), legible, 3);
    return Array(Math.min(fitting, most, count)).fill(thickness);
  });
  const bands = plans.find((plan) => sum(plan) <= room) ?? plans.at(-1);
  const spare = Math.max(0, room - BAND * bands.length) / (sum(bands) - BAND * bands.length || 1);
  return bands.map((band) => Math.floor(BAND + (band - BAND) * Math.min(1, spare)));
}

export const isLabelled = (side) =>
  Math.min(side.bands.length, side.resolved(LEGIBLE).length) === side.strips.length;

/** The position of the outermost strip that has a band. */
export function firstBanded(side) {
  return Math.max(0, side.resolved(LEGIBLE).length - side.bands.length);
}

/** In place of runs too short to label, a few pixels around every so many of them. */
function* thinned(side, strip) {
  const half = side.span(7) / BigInt(FINE) + 1n;
  const every =
    BigInt(Math.ceil(strip.run)) * 2n ** BigInt(Math.ceil(Math.log2(32 / (strip.run * side.scale))));
  const [from, to] = side.visible();
  for (let cell = (from / every) * every + every / 2n; cell < to; cell += every) {
    yield [cell - half, cell + half + 1n, side.runs(strip, [cell, cell + 1n]).next().value[2]];
  }
}

function paintBand(context, side, strip, { near, thickness, upright, cursor }) {
  const box = (from, to) =>
    upright
      ? context.fillRect(from, near, to - from, thickness - 1)
      : context.fillRect(near, from, thickness - 1, to - from);
  const run = strip.run * side.scale;
  const [along, athwart] = [clamp(run, LEGIBLE, side.length) - 3, thickness - 5];
  const crosswise = upright
    ? widest(strip) > along && athwart > along && run < ROOMY
    : widest(strip) <= athwart || athwart > along;
  Object.assign(context, { font: LABEL, textAlign: "center" });
  for (const [start, stop, level] of run < LEGIBLE ? thinned(side, strip) : side.runs(strip)) {
    const [from, to] = [start, stop].map((cell) => snap(clamp(side.pixel(cell), side.start, side.end)));
    const lit = cursor !== undefined && start <= cursor && cursor < stop;
    context.fillStyle = lit ? "#c9defa" : level % 2 ? "#e2e6eb" : "#eff1f4";
    box(from, Math.max(from, to - 1));
    if (to - from < (crosswise ? LEGIBLE - 1 : 8)) continue;
    const [room, depth] = crosswise ? [athwart, to - from - 2] : [to - from - 1, athwart];
    const lines = wrapped(strip.labels[level], room, Math.min(Math.floor(depth / LEADING), 8));
    const centre = [(from + to - 1) / 2, near + (thickness - 1) / 2];
    const [[x, y], turned] = [upright ? centre : centre.reverse(), upright === crosswise];
    context.fillStyle = INK;
    lines.forEach((line, at) => {
      const shift = LEADING * (at - (lines.length - 1) / 2);
      write(context, line, turned ? x + shift : x, turned ? y : y + shift, turned);
    });
  }
}

export function paintMargin(context, side, other, upright, cursor) {
  // The outermost strip always has a band, even where its labels have to be thinned out.
  const bands = side.bands.slice(0, Math.max(1, side.resolved(LEGIBLE).length));
  let near = other.start - sum(bands) - 2;
  context.textBaseline = "middle";
  bands.forEach((thickness, at) => {
    const strip = side.strips[firstBanded(side) + at];
    paintBand(context, side, strip, { near, thickness, upright, cursor });
    Object.assign(context, {
      font: NAME,
      fillStyle: FAINT,
      textAlign: upright || side.stepped ? "left" : "center",
    });
    if (upright)
      write(context, shortened(strip.name, side.names - 8, NAME), side.end + 6, near + thickness / 2);
    else if (side.stepped) {
      // Names too wide for their bands take a line each, at the end of a leader.
      const drop = LINE * (bands.length - at);
      write(context, shortened(strip.name, other.end - near, NAME), near + 8, side.end + drop - 3);
      context.fillStyle = "#b4bac2";
      context.fillRect(near + 3, side.end + 1, 1, drop);
    } else write(context, strip.name, near + thickness / 2, side.end + 11);
    near += thickness;
  });
}
