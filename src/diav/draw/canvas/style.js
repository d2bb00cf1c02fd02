// The view's style sheet. It is text, since a shadow root adopts it and no file is loaded.

import { FAMILY, WIDE } from "./basics.js";

export const STYLE = `
:host { display: block; height: 100%; min-width: 0; container-type: inline-size; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
.view { --line: color-mix(in srgb, currentColor 20%, transparent);
  --wash: color-mix(in srgb, currentColor 8%, transparent);
  position: relative; display: flex; flex-direction: column; gap: 8px; height: 100%;
  font: 13px/1.4 ${FAMILY}; text-align: left; }
header { display: flex; flex-wrap: wrap; gap: 6px 16px; align-items: end; justify-content: space-between; }
.titles { flex: 1 1 240px; min-width: 0; overflow-wrap: anywhere; }
h2, h3, p, ul, figure { margin: 0; padding: 0; }
h2 { font-size: 16px; font-weight: 650; }
h3, summary { font-size: 12px; font-weight: 650; }
.soft { opacity: .75; font-size: 12px; }
.tools { display: flex; flex-wrap: wrap; gap: 6px; }
.group { display: flex; border: 1px solid var(--line); border-radius: 7px; }
button { font: inherit; font-size: 12px; color: inherit; background: none; border: 0; border-radius: 5px;
  margin: 1px; padding: 3px 8px; min-width: 26px; cursor: pointer; }
button:hover, button[aria-pressed=true], li.rule:hover { background: var(--wash); }
button[aria-pressed=false] { opacity: .65; }
.layers button[aria-pressed=false] { text-decoration: line-through; }
:focus-visible { outline: 2px solid #3d8bfd; outline-offset: -2px; }
.body { flex: 1 1 auto; min-height: 0; display: flex; flex-direction: column; gap: 10px 16px; }
.panels { flex: 1 1 auto; min-height: 0; min-width: 0; display: flex; }
.sheet { display: grid; gap: 12px; align-content: start; overflow: auto; grid-auto-rows: max-content;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, var(--least)), 1fr)); }
figure { flex: 1; min-width: 0; display: flex; flex-direction: column; gap: 4px; overflow-wrap: anywhere; }
.stage { position: relative; flex: 1 1 auto; height: var(--height); min-height: 120px; background: #fff;
  border: 1px solid var(--line); border-radius: 8px; overflow: hidden; }
.sheet .stage { flex: none; }
.cells { position: absolute; width: 100%; height: 100%; touch-action: none; border-radius: 7px; }
.place { min-height: 17px; white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
.legend { display: flex; flex-wrap: wrap; gap: 10px 24px; align-content: start; overflow-wrap: anywhere; }
aside { flex: none; max-height: min(260px, 22vh); overflow: auto; }
.legend > * { max-width: 100%; }
.legend > p, .listed { flex-basis: 100%; }
ul { list-style: none; display: flex; flex-wrap: wrap; gap: 0 12px; }
.listed ul { display: block; }
li { display: flex; gap: 7px; padding: 2px 0; border-radius: 4px; }
li.rule { cursor: default; }
summary { cursor: pointer; }
li canvas { flex: none; width: 18px; height: 18px; box-shadow: 0 0 0 1px #9aa1aa; border-radius: 2px;
  margin-left: 1px; }
.bar { height: 12px; width: 260px; max-width: 100%; margin-top: 3px; border-radius: 3px; }
.ticks { display: flex; justify-content: space-between; gap: 8px; width: 260px; max-width: 100%; }
@container (min-width: ${WIDE}px) {
  .body { flex-direction: row; }
  aside { flex: 0 0 clamp(220px, 24%, 360px); max-height: none; contain: size; }
  aside > * { flex-basis: 100%; }
}
.card { position: absolute; z-index: 2; max-width: min(360px, 90%); width: max-content; padding: 8px 10px;
  border-radius: 8px; background: #1d232b; color: #f3f5f7; box-shadow: 0 4px 16px #0005, 0 0 0 1px #fff3;
  font-size: 12px; pointer-events: none; overflow-wrap: anywhere; }
.card > * + * { margin-top: 5px; padding-top: 5px; border-top: 1px solid #fff3; }
dl { display: grid; grid-template-columns: auto 1fr; gap: 0 10px; margin: 0; }
dt { color: #b4bdc8; } dd { margin: 0; font-weight: 600; }
.spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
`;
