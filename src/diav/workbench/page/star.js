// The STAR tab: starts the demonstration, and steps through or plays its frames.

import { button, empty, field, hint, iconButton, section, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { complain } from "./notices.js";
import { act, choose, current, perform, store, ui } from "./store.js";

const PACES = [
  [2400, "Slow"],
  [1200, "Normal"],
  [400, "Fast"],
];
const demo = () => [current(), ...store.state.diagrams].find((diagram) => diagram?.star);

function player() {
  let timer = null;
  const stop = () => {
    clearTimeout(timer);
    timer = null;
    choose({});
  };
  const show = (number) => perform("frame", { diagram: demo().id, number });
  const go = (number) => {
    stop();
    show(number).catch(complain);
  };
  const play = async () => {
    const { frame, frames } = demo().star;
    const turn = setTimeout(() => {}); // Marks this run, so that a pause during the request is noticed.
    timer = turn;
    await show((frame % frames) + 1).catch(complain);
    if (timer !== turn) return;
    timer = setTimeout(
      () => (demo() && demo().star.frame < frames ? play() : stop()),
      ui.pace ?? PACES[1][0],
    );
  };
  const slider = h("input", {
    type: "range",
    min: 1,
    "aria-label": "Frame",
    onchange: () => go(Number(slider.value)),
  });
  return ({ frame, frames, title }) => {
    const step = (symbol, label, number) =>
      iconButton(symbol, label, () => go(number), {
        disabled: number === frame || number < 1 || number > frames,
      });
    const playing = timer !== null;
    Object.assign(slider, { max: frames, value: frame });
    return section(
      `Frame ${frame} of ${frames}`,
      select("Pace", PACES, ui.pace ?? PACES[1][0], (pace) => choose({ pace })),
      slider,
      h(
        "div.row.centred",
        {},
        step("first", "First frame", 1),
        step("previous", "Previous frame", frame - 1),
        button(playing ? "Pause" : "Play", playing ? stop : play, {
          kind: "primary",
          symbol: playing ? "pause" : "play",
        }),
        step("next", "Next frame", frame + 1),
        step("last", "Last frame", frames),
      ),
      h("h3.name", {}, title),
    );
  };
}

export function starPanel() {
  const element = h("div");
  const frames = player();
  const maxstar = h("input", { type: "number", min: 1, value: 2 });
  function update({ examples }) {
    const classes = examples?.classes.map(({ name }) => name) ?? [];
    const positive = classes.includes(ui.positive) ? ui.positive : null;
    const banded = Boolean(examples?.table) && store.state.diagrams.some(({ kind }) => kind === "summary");
    const start = async () => {
      if (demo() && store.state.diagrams.length > 1) await act("close_diagram", { diagram: demo().id });
      await act("star", {
        maxstar: Number(maxstar.value),
        ...(positive && { positive }),
        banded,
      });
    };
    const form = [
      field(
        "Class to cover",
        select("Class to cover", [[null, "automatic"], ...classes], positive, (name) =>
          choose({ positive: name }),
        ),
      ),
      field("Rules in a star", maxstar, "MAXSTAR: the rules kept in a partial star"),
      banded && hint("The table is cut to a few bands, with one example of each cell's commonest class."),
      button(demo() ? "Start again" : "Start", start, { kind: demo() ? "plain" : "primary" }),
    ];
    fill(
      element,
      demo() && frames(demo().star),
      section(
        "The STAR method",
        null,
        hint(
          "Watch AQ take a seed, extend its star against one negative after another, and keep the best rule.",
        ),
        classes.length > 1
          ? form
          : empty("It needs examples of two classes", "Choose Place and click cells, or open a file."),
      ),
    );
  }
  return { element, update };
}
