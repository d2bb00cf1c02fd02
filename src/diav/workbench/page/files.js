// Files in and out: the chooser, dropping, and downloads.

import { request } from "./api.js";
import { h } from "./dom.js";
import { complain, warn, whileWorking } from "./notices.js";
import { send, store } from "./store.js";

const HOLDS_ROWS =
  "model.json holds the training rows, which this kind of model needs to predict. Share it as you would them.";

function upload(files, role) {
  const limit = store.state.upload_limit;
  if (files.reduce((bytes, file) => bytes + file.size, 0) > limit) {
    const size = `${Math.round(limit / 2 ** 20)} MB`;
    return complain(
      new Error(`An upload may hold ${size}. Name a larger file in the command: diav open FILE.`),
    );
  }
  const form = new FormData();
  for (const file of files) form.append("file", file);
  if (role) form.append("role", role);
  if (files.length) send("upload", form).catch(complain);
}

/** Asks for files and opens them. `role` says what they are, where their content cannot. */
export function chooseFiles(role) {
  const input = h("input", { type: "file", multiple: !role, onchange: () => upload([...input.files], role) });
  input.click();
}

export function acceptDrops() {
  const over = (on) => document.body.classList.toggle("dropping", on);
  const withFiles = (handle) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    handle(event);
  };
  window.ondragover = withFiles(() => over(true));
  window.ondragleave = (event) => event.relatedTarget || over(false);
  window.ondrop = withFiles((event) => {
    over(false);
    upload([...event.dataTransfer.files]);
  });
}

/** Saves what the server makes. It is fetched first, so that a failure shows as a message. */
export async function download(query) {
  try {
    const response = await whileWorking(request(`download?${new URLSearchParams(query)}`));
    const [, encoded, plain] = /filename(?:\*=utf-8''([^;]+)|="([^"]+)")/i.exec(
      response.headers.get("Content-Disposition"),
    );
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: plain ?? decodeURIComponent(encoded) }).click();
    URL.revokeObjectURL(href);
    if (query.what === "model" && store.state.model?.holds_rows) warn(HOLDS_ROWS);
  } catch (error) {
    complain(error);
  }
}
