// The notebook widget, whose Python half is diav.workbench.widget.

import { make } from "./basics.js";
import { View } from "./view.js";

/** Questions for Python over a widget's messages, which every view of the widget receives. */
function channelTo(model) {
  const waiting = new Map();
  const receive = ({ id, reply, error }) => {
    waiting.get(id)?.(reply, error);
    waiting.delete(id);
  };
  model.on("msg:custom", receive);
  const ask = (request) =>
    new Promise((resolve, reject) => {
      const id = Math.random().toString(36);
      waiting.set(id, (reply, error) => (error ? reject(new Error(error)) : resolve(reply)));
      model.send({ id, request });
    });
  return { ask, close: () => model.off("msg:custom", receive) };
}

function render({ model, el }) {
  const { ask, close } = channelTo(model);
  const change = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };
  // The time makes a second click on the same cell a change too.
  const view = new View(el, {
    ask,
    onSelect: (selection) => change("gesture", { ...selection, time: Date.now() }),
  });
  const labels = { pan: "Pan", select: "Select", paint: "Paint" };
  const buttons = Object.entries(labels).map(([tool, text]) =>
    Object.assign(make("button", { type: "button", value: tool }, text), {
      onclick: () => change("tool", tool),
    }),
  );
  view.root.querySelector(".tools").prepend(make("div", { class: "group" }, ...buttons));
  const showTool = () => {
    view.tool = model.get("tool") === "pan" ? "pan" : "select";
    view.keepsSelection = model.get("tool") !== "paint";
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === model.get("tool"));
    buttons[2].hidden = !model.get("paintable");
  };
  const show = () => view.show(model.get("description"));
  const listeners = { "change:description": show, "change:tool": showTool, "change:paintable": showTool };
  for (const [event, listener] of Object.entries(listeners)) model.on(event, listener);
  showTool();
  show();
  return () => {
    for (const [event, listener] of Object.entries(listeners)) model.off(event, listener);
    close();
    view.destroy();
  };
}

export default { render };
