// The panel under the picture: marks and paths, shows, gaits and autonomy.

import { character } from "../character.js";
import { $, fill, html, set, write } from "../dom.js";

const HINTS = {
  orbit: "Choose Mark or Path to send him across the floor.",
  mark: "Click the floor. Drag to give him a heading there.",
  path: "Draw on the floor, and he walks it.",
};
const GOALS = { walking: "On his way.", arrived: "Arrived.", ended: "Ended:" };

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

// A button for each name, of which `chosen` is pressed.
function choices(element, command, kind, names, chosen) {
  fill(element, names, () => names.map((name) => html(
    "button", { "data-command": command, "data-words": name, "aria-label": `${kind}: ${name}` }, name.replaceAll("_", " "),
  )));
  names.forEach((name, i) => set(element.children[i], { "aria-pressed": name === chosen }));
}

function showWalk({ goal, drawn, saved }) {
  const hint = goal.state === "walking" ? "" : HINTS[$("picture").dataset.tool];
  const news = `${GOALS[goal.state] ?? ""} ${goal.reason}${goal.reason && "."}`.trim();
  set(write($("goal"), news), { "data-tone": goal.state === "ended" ? "busy" : "good" });
  write($("floor-hint"), hint);
  $("saving").hidden = !drawn;
  write($("saved"), saved);
}

function showShows({ shows, playing, position, length, waiting, notes }) {
  choices($("shows"), "run_show", "Show", shows, playing);
  const state = waiting ? `waits for Go: ${waiting}` : `${clock(position)} of ${clock(length)}`;
  write($("show-state"), playing ? `${playing}, ${state}` : shows.length ? "No show is running" : "He has no shows");
  $("show-progress").value = playing && length ? position / length : 0;
  $("go").classList.toggle("primary", Boolean(waiting));
  fill($("show-notes"), notes, () => notes.map((note) => html("li", {}, note)));
}

export function showDirection(state) {
  showWalk(state);
  showShows(state.shows);
  choices($("gaits"), "gait", "Gait", state.gaits, state.gait);
  const { moods, mood, remark } = state.autonomy;
  choices($("moods"), "mood", "Autonomy", moods.length ? ["off", ...moods] : [], mood || "off");
  write($("autonomy-remark"), moods.length ? remark : "Start him with --autonomous MOOD");
}

// An installed character's folder is never changed, so the show goes to the user's downloads.
export function saveDrawn(state, command, event) {
  const name = $("show-name").value.trim() || $("show-name").placeholder;
  $("show-name").blur(); // so that the keys steer him again
  if (!character.installed) return command("save", name, event);
  const address = URL.createObjectURL(new Blob([state.drawn], { type: "application/yaml" }));
  html("a", { href: address, download: `${name.replace(/\.ya?ml$/i, "")}.yaml` }).click();
  URL.revokeObjectURL(address);
}

if (character.installed) write($("save"), "Download as a show");
