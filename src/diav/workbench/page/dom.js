// Builds elements. Strings always become text nodes, so nothing that a user wrote is parsed as markup.

import { leftToRight } from "./view.js";

/** `h("p.note", {title: "…", onclick}, "text", child)`. Attributes that are false or null are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  fill(element, ...children);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on") || name === "value" || name === "checked") element[name] = value;
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** Replaces the children. The focus returns to the control that stands for the one that had it. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...kept.flatMap(leftToRight));
  if (focused && !focused.isConnected) {
    const controls = [...element.querySelectorAll(focused.tagName)];
    controls.find((control) => identity(control) === identity(focused))?.focus({ preventScroll: true });
  } else if (focused) focused.focus({ preventScroll: true });
  return element;
}

const identity = (control) => control.getAttribute("aria-label") ?? control.textContent;

export const byId = (id) => document.getElementById(id);
