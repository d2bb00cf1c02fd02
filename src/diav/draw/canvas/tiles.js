// Tiles: rectangles of cells, or of blocks of cells, as Python coloured them.

import { clamp, FAMILY, INK, LEGIBLE, lowerBound, snap } from "./basics.js";

const DOT = "●";
const CHUNK = 256;

export async function unpacked(tile) {
  const text = atob(tile.fills.length ? tile.fills : "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  let fills = [tile.fills];
  if (bytes.length) {
    const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
    const Numbers = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[tile.width];
    fills = new Numbers(await new Response(stream).arrayBuffer());
  }
  const [rows, columns] = [tile.rows.map(BigInt), tile.columns.map(BigInt)];
  const block = [rows, columns].map(([start, stop], at) => Number(stop - start) / tile.shape[at]);
  const colours = Int32Array.from(tile.palette, (fill) => parseInt(fill.colour.slice(1), 16));
  const fine = block[0] === 1 && block[1] === 1;
  return { ...tile, fills, rows, columns, block, colours, fine, chunks: new Map() };
}

/** Where a tile's pixels fall along a side: the first one's edge, their size, and those on screen. */
export function placed(side, cells, count) {
  const size = (Number(cells[1] - cells[0]) / count) * side.scale;
  const origin = side.pixel(cells[0]);
  const first = clamp(Math.floor((side.start - origin) / size), 0, count - 1);
  const last = clamp(Math.ceil((side.end - origin) / size), first + 1, count);
  const edge = (at) => clamp(origin + at * size, side.start - 500, side.end + 500);
  return { size, first, last, edge };
}

/** An image of part of a tile, each of whose pixels is the mean of `high` by `wide` of the tile's. */
function chunkImage({ fills, colours, shape: [rows, columns] }, top, left, high, wide) {
  const [bottom, right] = [Math.min(rows, top + CHUNK * high), Math.min(columns, left + CHUNK * wide)];
  const image = new ImageData(Math.ceil((right - left) / wide), Math.ceil((bottom - top) / high));
  const data = image.data;
  let at = 0;
  for (let y = top; y < bottom; y += high) {
    const below = Math.min(y + high, bottom);
    for (let x = left; x < right; x += wide) {
      const beside = Math.min(x + wide, right);
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let row = y; row < below; row++) {
        for (let cell = row * columns + x, end = row * columns + beside; cell < end; cell++) {
          const colour = colours[fills[cell]];
          red += colour >> 16;
          green += (colour >> 8) & 255;
          blue += colour & 255;
        }
      }
      const count = (below - y) * (beside - x);
      data[at++] = red / count;
      data[at++] = green / count;
      data[at++] = blue / count;
      data[at++] = 255;
    }
  }
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** How many of a tile's pixels, down and across, make one pixel of its images. */
const stepsFor = (y, x) => [y, x].map(({ size }) => 2 ** Math.max(0, Math.ceil(Math.log2(0.7 / size))));

/** Leaves no part bare: until the images for a new zoom are made, those of the last one lie beneath. */
export function paintAllImages(context, tile, y, x, deadline) {
  const steps = stepsFor(y, x);
  const changed = tile.steps && String(tile.steps) !== String(steps);
  if (changed) paintImages(context, tile, y, x, Infinity, tile.steps);
  const complete = paintImages(context, tile, y, x, changed ? deadline : Infinity);
  if (complete) tile.steps = steps;
  return complete;
}

/** Paints small cells from cached images. Returns false if the deadline left some of them unmade. */
export function paintImages(context, tile, y, x, deadline, [high, wide] = stepsFor(y, x)) {
  let complete = true;
  context.imageSmoothingEnabled = false;
  for (let top = y.first - (y.first % (CHUNK * high)); top < y.last; top += CHUNK * high) {
    for (let left = x.first - (x.first % (CHUNK * wide)); left < x.last; left += CHUNK * wide) {
      const key = `${top} ${left} ${high} ${wide}`;
      if (!tile.chunks.has(key) && performance.now() > deadline) {
        complete = false;
        continue;
      }
      const image = tile.chunks.get(key) ?? chunkImage(tile, top, left, high, wide);
      tile.chunks.delete(key);
      tile.chunks.set(key, image);
      if (tile.chunks.size > 400) tile.chunks.delete(tile.chunks.keys().next().value);
      const [sy, sh, dy, dh] = cropped(y, top, high, image.height);
      const [sx, sw, dx, dw] = cropped(x, left, wide, image.width);
      context.drawImage(image, sx, sy, sw, sh, dx, dy, dw, dh);
    }
  }
  return complete;
}

/** The part of an image that is on screen along a side: its start and length there, and on the canvas. */
function cropped({ first, last, edge }, start, step, length) {
  const from = Math.max(0, Math.floor((first - start) / step));
  const to = Math.min(length, Math.ceil((last - start) / step));
  const [near, far] = [snap(edge(start + from * step)), snap(edge(start + to * step))];
  return [from, to - from, near, far - near];
}

export function paintBoxes(context, { fills, palette, shape }, y, x) {
  for (let row = y.first; row < y.last; row++) {
    const [top, bottom] = [snap(y.edge(row)), snap(y.edge(row + 1))];
    for (let column = x.first, next; column < x.last; column = next) {
      const fill = fills[row * shape[1] + column];
      const { colour, parts } = palette[fill];
      next = column + 1;
      while (!parts && next < x.last && fills[row * shape[1] + next] === fill) next++;
      let at = column;
      for (const [paint, share] of parts ?? [[colour, next - column]]) {
        const left = snap(x.edge(at));
        at += share;
        context.fillStyle = paint;
        context.fillRect(left, top, snap(x.edge(at)) - left, bottom - top);
      }
    }
  }
}

function paintDisc(context, x, y, radius, fill, rim) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: fill, strokeStyle: rim, lineWidth: 0.7 });
  context.fill();
  context.stroke();
}

/** Calls back with the row, column and offset of each of some sorted cells that is on screen. */
function eachVisible(cells, columns, y, x, visit) {
  for (let at = lowerBound(cells, y.first * columns); cells[at] < y.last * columns; at++) {
    const column = cells[at] % columns;
    if (column >= x.first && column < x.last) visit((cells[at] - column) / columns, column, cells[at]);
  }
}

function paintExampleDots(context, marks, tile, y, x) {
  const radius = clamp(0.3 * Math.min(x.size, y.size), 2.5, 5);
  const taken = new Set();
  const spots = [];
  eachVisible(marks.cells, tile.shape[1], y, x, (row, column) => {
    const spot = [x.edge(column + 0.5), y.edge(row + 0.5)];
    const key = (spot[0] >> 2) * 1e4 + (spot[1] >> 2);
    if (!taken.has(key)) spots.push(spot);
    taken.add(key);
  });
  context.fillStyle = marks.colour;
  for (const [left, top] of spots) {
    // A crowd of discs would cost more than a frame.
    if (spots.length > 1500) context.fillRect(left - 1.5, top - 1.5, 3, 3);
    else paintDisc(context, left, top, radius, marks.colour, INK);
  }
}

function paintSymbols(context, marks, tile, y, x) {
  const font = (size) => `${marks.bold ? 700 : 400} ${size}px ${FAMILY}`;
  context.font = font(100);
  const ink = context.measureText(marks.symbol);
  const width = (ink.actualBoundingBoxLeft + ink.actualBoundingBoxRight) / 100;
  // In a low cell, a symbol in the middle takes what room the corners leave it.
  const high = Math.max(
    marks.size * y.size,
    marks.at.every((at) => at === 0.5) ? Math.min(9, 0.52 * y.size) : 0,
  );
  const size = Math.round(2 * Math.min(high, (0.88 * x.size) / width, 96)) / 2;
  if (size < 3) return;
  const height = marks.symbol.length > 1 ? 72 : ink.actualBoundingBoxAscent - ink.actualBoundingBoxDescent;
  const shift = ((ink.actualBoundingBoxLeft - ink.actualBoundingBoxRight) * size) / 200;
  context.font = font(size);
  eachVisible(marks.cells, tile.shape[1], y, x, (row, column, cell) => {
    context.fillStyle = marks.colour ?? tile.palette[tile.fills[cell]].ink;
    const top = y.edge(row + marks.at[1]) + (height * size) / 200;
    context.fillText(marks.symbol, x.edge(column + marks.at[0]) + shift, top);
  });
}

export function paintMarks(context, tile, y, x) {
  const cell = Math.min(x.size, y.size);
  Object.assign(context, { textAlign: "left", textBaseline: "alphabetic" });
  for (const marks of (cell >= LEGIBLE && tile.close) || tile.marks) {
    (marks.symbol === DOT ? paintExampleDots : paintSymbols)(context, marks, tile, y, x);
  }
  tile.dots?.forEach((size, at) => {
    const [row, column] = [Math.floor(at / tile.shape[1]), at % tile.shape[1]];
    if (size) paintDisc(context, x.edge(column + 0.5), y.edge(row + 0.5), (size * cell) / 2, INK, "#fff");
  });
}

/** Stretches of pixels, made one where the gap between them is under some width. */
function joined(spans, gap) {
  const kept = [];
  for (const [start, stop] of spans) {
    if (kept.length && start - kept.at(-1)[1] < gap) kept.at(-1)[1] = stop;
    else kept.push([start, stop]);
  }
  return kept;
}

/** Outlines where stretches of rows meet stretches of columns. Too many are joined across their gaps. */
export function paintOutline(context, rows, columns, { colour, dashes = [], inset, width = 1.8 }) {
  for (let gap = 1; gap < 4 || rows.length * columns.length > 600; gap *= 2) {
    [rows, columns] = [joined(rows, gap), joined(columns, gap)];
  }
  const each = () => {
    for (const [top, bottom] of rows) {
      for (const [left, right] of columns) {
        const [wide, high] = [right - left - 2 * inset, bottom - top - 2 * inset];
        context.strokeRect(left + inset, top + inset, Math.max(wide, 1), Math.max(high, 1));
      }
    }
  };
  Object.assign(context, { strokeStyle: "#fff", lineWidth: width + 1.4 });
  each();
  Object.assign(context, { strokeStyle: colour, lineWidth: width });
  context.setLineDash(dashes.map((length) => length * 1.5));
  each();
  context.setLineDash([]);
}

export function paintOutlines(context, tile, y, x) {
  const pixels = (runs, { first, last, edge }) =>
    runs.filter(([start, stop]) => stop > first && start < last).map((run) => run.map(edge));
  tile.outlines.forEach((outline, at) => {
    const inset = Math.min(2.5, x.size / 9, y.size / 9) * (1 + 0.45 * (at % 3));
    paintOutline(context, pixels(outline.rows, y), pixels(outline.columns, x), { ...outline, inset });
  });
}

/** Lines between runs, heavier for outer strips. Those that would hide the cells are left out. */
export function paintLines(context, side, other, upright) {
  const shown = side.resolved(side.scale >= 6 ? 6 : 26).slice(-6);
  for (let depth = shown.length - 1; depth >= 0; depth--) {
    const weight = shown.length > 1 ? 1 - depth / (shown.length - 1) : 0.2;
    const width = Math.max(snap(0.6 + 1.5 * weight ** 1.5), 1 / devicePixelRatio);
    context.fillStyle = weight > 0.5 ? INK : "#6f7680";
    context.globalAlpha = 0.35 + 0.55 * weight;
    for (const [start] of side.runs(shown[depth])) {
      const at = snap(side.pixel(start) - width / 2);
      if (at < side.start) continue;
      if (upright) context.fillRect(at, other.start, width, other.length);
      else context.fillRect(other.start, at, other.length, width);
    }
  }
  context.globalAlpha = 1;
}
