// What the pointer, the wheel and the keys do in a panel.

import { clamp } from "./basics.js";

export function listen(panel) {
  const { canvas } = panel;
  const handlers = { pointerdown, pointermove, pointerup, pointercancel: pointerup, wheel, keydown };
  for (const [type, handler] of Object.entries(handlers)) {
    canvas.addEventListener(type, (event) => panel.x.bands && handler(panel, event), { passive: false });
  }
  canvas.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && panel.point(null));
  canvas.addEventListener("blur", () => panel.point(null));
}

function spotOf(panel, event) {
  const { left, top } = panel.canvas.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

function pointerdown(panel, event) {
  if (event.button > 1) return;
  const spot = spotOf(panel, event);
  panel.canvas.setPointerCapture(event.pointerId);
  panel.pointers.set(event.pointerId, spot);
  const picks = panel.pointers.size === 1 && event.button === 0 && panel.contains(...spot);
  panel.press = picks ? spot : null;
  panel.anchor = picks && panel.view.tool === "select" ? panel.cellAt(...spot) : null;
  if (picks) panel.point(panel.cellAt(...spot));
}

function pointermove(panel, event) {
  const { pointers, press, view } = panel;
  const [spot, before] = [spotOf(panel, event), pointers.get(event.pointerId)];
  if (!before || panel.anchor) {
    const inside = panel.contains(...spot);
    panel.canvas.style.cursor = !inside ? "" : view.tool === "select" ? "crosshair" : "grab";
    panel.point(inside || before ? panel.cellAt(...spot) : null);
    return;
  }
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  if (press && distance(spot, press) < 4) return;
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  pointers.set(event.pointerId, spot);
  panel.press = null;
  panel.point(null);
  panel.panBy((before[0] - spot[0]) / pointers.size, (before[1] - spot[1]) / pointers.size);
  if (other) {
    const factor = (distance(spot, other) + 1) / (distance(before, other) + 1);
    panel.zoomBy(factor, (spot[0] + other[0]) / 2, (spot[1] + other[1]) / 2);
  }
}

function pointerup(panel, event) {
  if (panel.pointers.delete(event.pointerId) && panel.press && event.type === "pointerup") {
    const cell = panel.cellAt(...spotOf(panel, event));
    panel.select(panel.anchor ?? cell, cell, event);
  }
  panel.press = panel.anchor = null;
}

/** Where there is something to scroll, the wheel zooms only after a click on the panel or with Ctrl. */
function wheel(panel, event) {
  const focused = panel.canvas.matches(":focus");
  if (!event.ctrlKey && !event.metaKey && !focused && scrolls(panel.canvas)) return;
  event.preventDefault();
  const unit = event.deltaMode ? 30 : 1;
  panel.point(null);
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) panel.panBy(event.deltaX * unit, 0);
  else {
    const power = clamp(-event.deltaY * unit * (event.ctrlKey ? 0.015 : 0.005), -0.7, 0.7);
    panel.zoomBy(2 ** power, ...spotOf(panel, event));
  }
}

function scrolls(element) {
  for (let node = element; node; node = node.parentElement ?? node.getRootNode().host) {
    const scroller =
      node === document.documentElement || /auto|scroll/.test(getComputedStyle(node).overflowY);
    if (scroller && node.scrollHeight > node.clientHeight + 1) return true;
  }
  return false;
}

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const ZOOMS = { "+": 2, "=": 2, "-": 0.5, _: 0.5, 0: 0 };

function keydown(panel, event) {
  const { x, y, cursor } = panel;
  const { key } = event;
  if (event.ctrlKey || event.metaKey) return;
  if (key in ZOOMS) {
    const at = cursor ? [x.pixel(cursor.column) + x.scale / 2, y.pixel(cursor.row) + y.scale / 2] : [];
    panel.zoomBy(ZOOMS[key], ...at);
    if (cursor) moveCursor(panel, [0, 0], event.shiftKey);
  } else if (key in ARROWS) moveCursor(panel, ARROWS[key], event.shiftKey);
  else if (key === "PageUp" || key === "PageDown") {
    moveCursor(panel, [((key === "PageUp" ? -1 : 1) * y.length) / Math.max(y.scale, 8), 0], event.shiftKey);
  } else if (key === " " || key === "Enter") {
    if (cursor) panel.select(panel.anchor ?? cursor, cursor, event);
  } else if (key === "Escape" && cursor) {
    panel.anchor = null;
    panel.point(null);
  } else return;
  event.preventDefault();
  event.stopPropagation();
}

/** A step is one cell or, where cells cannot be seen, a few pixels. */
function moveCursor(panel, [down, right], extend) {
  const { x, y, cursor } = panel;
  const step = (side, cell, by) => {
    const stride = side.scale >= 2 ? 1 : 8 / side.scale;
    return clamp(cell + BigInt(Math.round(by * stride)), 0n, side.size - 1n);
  };
  const cell = cursor
    ? { row: step(y, cursor.row, down), column: step(x, cursor.column, right) }
    : panel.cellAt(x.start, y.start);
  panel.anchor = extend ? (panel.anchor ?? cursor ?? cell) : null;
  y.reveal(cell.row);
  x.reveal(cell.column);
  panel.moved();
  panel.point(cell, true);
}
