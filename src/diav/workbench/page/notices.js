// Messages at the foot of the window: failures, remarks, and the progress of long work.

import { call } from "./api.js";
import { button, iconButton } from "./controls.js";
import { byId, h } from "./dom.js";
import { icon } from "./icons.js";

const REMARK_MS = 5000;
const POLL_MS = 400;

function notice(role, ...content) {
  const element = h(
    "div.notice",
    { role },
    content,
    iconButton("close", "Dismiss", () => element.remove()),
  );
  byId("notices").append(element);
  return element;
}

export function remark(words) {
  const element = notice("status", h("span", {}, words));
  setTimeout(() => element.remove(), REMARK_MS);
}

let warning;

/** Shows something that must not be missed, until it is dismissed. */
export function warn(words) {
  warning?.remove();
  warning = notice("status", icon("alert"), h("span", {}, words));
}

let complaint;

/** Shows a failure until it is dismissed or the next piece of work starts. */
export function complain(error) {
  if (error.cancelled) return remark("Cancelled. Nothing was changed.");
  if (error.offline) return;
  complaint?.remove();
  const place = [error.source, error.line && `line ${error.line}`].filter(Boolean).join(", ");
  complaint = notice(
    "alert",
    icon("alert"),
    h("span", {}, place && h("strong", {}, `${place}: `), error.message),
  );
}

/** Waits for a request. If it takes long, its progress is shown with a button that cancels it. */
export async function whileWorking(request) {
  const [words, bar] = [h("span", {}, "Working…"), h("progress", { "aria-label": "Progress" })];
  const cancel = button("Cancel", () => call("cancel", {}).catch(complain));
  const element = h("div.notice", { role: "status" }, words, bar, cancel);
  const timer = setInterval(async () => {
    if (!element.isConnected) byId("notices").append(element);
    const { job } = await call("job").catch(() => ({}));
    if (job?.activity) words.textContent = `${job.activity[0].toUpperCase()}${job.activity.slice(1)}…`;
    if (job?.share == null) bar.removeAttribute("value");
    else bar.value = job.share;
  }, POLL_MS);
  complaint?.remove();
  document.body.ariaBusy = "true";
  try {
    return await request;
  } finally {
    clearInterval(timer);
    element.remove();
    document.body.ariaBusy = "false";
  }
}
