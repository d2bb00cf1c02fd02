// Starts the page, and shows each new state.

import { listenForKeys, renderBar } from "./bar.js";
import { renderColumns } from "./columns.js";
import { renderDiagrams } from "./diagrams.js";
import { byId } from "./dom.js";
import { acceptDrops } from "./files.js";
import { complain, remark } from "./notices.js";
import { watchConnection } from "./reconnect.js";
import { renderSidebar } from "./sidebar.js";
import { send, subscribe } from "./store.js";
import { renderSwitcher } from "./switcher.js";
import { renderTabs } from "./tabs.js";
import { renderTools } from "./tools.js";
import { renderWelcome } from "./welcome.js";

const remarked = new Set();

subscribe((state) => {
  document.title = state.space ? `${state.space.name} · diav` : "diav";
  byId("welcome").hidden = Boolean(state.space);
  byId("bench").hidden = !state.space;
  const parts = state.space ? [renderSidebar, renderTools, renderSwitcher, renderTabs] : [renderWelcome];
  for (const render of [renderBar, ...parts, renderColumns, renderDiagrams]) render(state);
  for (const words of state.notices) {
    if (!remarked.has(words)) remark(words);
    remarked.add(words);
  }
});

watchConnection();
listenForKeys();
acceptDrops();
send("state").catch(complain);
