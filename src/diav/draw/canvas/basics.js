// What several parts of the view share.

export const INK = "#16191d";
export const FAMILY = 'system-ui, -apple-system, "Segoe UI", "DejaVu Sans", sans-serif';
export const BAND = 19; // The thickness of a band whose labels run along it.
export const LINE = 14;
export const LEGIBLE = 11; // The shortest run that can hold a label.
export const WIDE = 820; // From this width on, the legend stands beside the diagram.
export const NAME = `600 11px ${FAMILY}`;

export const clamp = (value, low, high) => (value < low ? low : value > high ? high : value);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const LEFTWARD = "\\p{Script=Arabic}\\p{Script=Hebrew}";
const LEFTWARD_PHRASE = new RegExp(
  `([${LEFTWARD}](?:[${LEFTWARD}\\u200c0-9 ,.'/_-]*[${LEFTWARD}0-9])?)`,
  "u",
);

/** A text with each Arabic or Hebrew phrase set apart, or it would turn a rule around it backwards. */
export function leftToRight(child) {
  if (typeof child !== "string") return child;
  const apart = (phrase) => Object.assign(document.createElement("bdi"), { textContent: phrase });
  return child.split(LEFTWARD_PHRASE).flatMap((part, at) => (at % 2 ? apart(part) : part || []));
}

/** An element. Children that are strings become text, never markup. */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean).flatMap(leftToRight));
  return element;
}

/** Runs one job at a time. Of those that arrive meanwhile, only the last is kept. */
export function latestOnly(onError) {
  let waiting = null;
  let busy = false;
  return async (job) => {
    waiting = job;
    if (busy) return;
    busy = true;
    while (waiting) {
      const next = waiting;
      waiting = null;
      await next().catch(onError);
    }
    busy = false;
  };
}

/** The first position in a sorted list whose item is not below a value. */
export function lowerBound(list, value) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const snap = (pixel) => Math.round(pixel * devicePixelRatio) / devicePixelRatio;
