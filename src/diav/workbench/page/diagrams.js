// The diagrams in the centre, each in a card with a view of its own.

import { call } from "./api.js";
import { byId, h } from "./dom.js";
import { complain } from "./notices.js";
import { choose, current, ui } from "./store.js";
import { onView } from "./switcher.js";
import { applyTool, selects } from "./tools.js";
import { createView } from "./view.js";

const cards = new Map();
let shown;

function createCard(id) {
  const element = h("section.diagram");
  for (const kind of ["pointerdown", "focusin"]) {
    element.addEventListener(kind, () => current().id !== id && choose({ diagram: id }), true);
  }
  byId("diagrams").append(element);
  const card = { element };
  card.view = createView(element, {
    ask: (question) => call(`diagrams/${id}/ask`, question),
    onSelect: ({ panel, rows, columns }) => applyTool(card.diagram, { panel, rows, columns }),
  });
  cards.set(id, card);
  return card;
}

async function draw(card, { id, revision }) {
  const wanted = () => cards.get(id) === card && card.diagram.revision === revision;
  card.element.ariaBusy = "true";
  try {
    const description = await call(`diagrams/${id}/describe`);
    if (!wanted()) return;
    await card.view.show(description);
    card.element.dataset.drawn = revision;
  } catch (error) {
    if (wanted()) complain(error);
  }
  if (wanted()) card.element.ariaBusy = "false";
}

export function renderDiagrams({ diagrams }) {
  for (const [id, card] of cards) {
    if (diagrams.some((diagram) => diagram.id === id)) continue;
    card.view.destroy();
    card.element.remove();
    cards.delete(id);
  }
  diagrams.forEach((diagram, place) => {
    const card = cards.get(diagram.id) ?? createCard(diagram.id);
    const changed = card.diagram?.revision !== diagram.revision;
    card.diagram = diagram;
    if (changed) draw(card, diagram);
    card.element.hidden = !onView(diagram);
    card.view.setTool(selects(diagram) ? "select" : "pan");
    Object.assign(card.element, { ariaLabel: diagram.title, ariaCurrent: String(diagram === current()) });
    card.element.style.order = place;
  });
  if (shown !== ui.diagram) cards.get(ui.diagram)?.element.scrollIntoView({ block: "nearest" });
  shown = ui.diagram;
}

/** Attributes that make an element outline a rule in the diagrams while it is hovered or focused. */
export function outlining(rule) {
  const outline = (text) => () => {
    for (const { view, diagram } of cards.values()) if (!diagram.projection) view.outline(text);
  };
  return {
    tabindex: 0,
    onmouseenter: outline(rule),
    onmouseleave: outline(null),
    onfocus: outline(rule),
    onblur: outline(null),
  };
}
