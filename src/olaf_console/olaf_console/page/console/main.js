// The console: joins the link, the hands and the panels.

import { character } from "../character.js";
import { $, fill, html, isTyping, onSpace, set, write } from "../dom.js";
import { saveDrawn, showDirection } from "./direct.js";
import { carrier } from "./estop.js";
import { showFloor, watchFloor } from "./floor.js";
import { watchGamepad } from "./gamepad.js";
import { Hands } from "./hands.js";
import { Link } from "./link.js";
import { showStage } from "./stage.js";
import { playTracks } from "./tracks.js";
import { showVoice } from "./voice.js";

const ANSWER_SHOWN = 6000; // ms
const HOTTEST = 3;
const CLIP_KEYS = [..."1234567890RTYUIOPGHJKL"];
const ALWAYS_SENT = ["estop", "stop", "stop_show", "cancel_walk"];
const LABELS = { walk_to: "The walk", move_visitor: "The visitor's move", save: "Save" };
const LOST = "He stops walking, unless a show or autonomy leads him. Emergency stop may not reach him, so be ready to cut his power.";

const hands = new Hands(() => link.send());
const link = new Link(() => hands.values, show);
let clips = [], wasLive = false, refusal = { text: "", until: 0 };

const buttonFor = (name) => document.querySelector(`[data-command="${name}"]`);
const labelOf = (button) => button.getAttribute("aria-label") ?? button.textContent;

function obstacle(name) {
  if (!link.live) return ALWAYS_SENT.includes(name) ? "" : "No link";
  return link.state.obstacles[name] ?? "";
}

function refuse(text) {
  refusal = { text, until: performance.now() + ANSWER_SHOWN, title: $("mode").textContent };
  show();
}

function command(name, words = "", event = null, more = {}) {
  const label = LABELS[name] ?? (name === "say" || !words ? labelOf(buttonFor(name) ?? event.target) : words);
  refusal.until = 0;
  if (obstacle(name) || !link.open) return refuse(`${label} was not sent: ${(obstacle(name) || "No link").toLowerCase()}.`);
  if (name === "say" && !words) return refuse("Type a line first.");
  link.send({ command: name, words, ...more }, event);
}

function say(event) {
  command("say", $("line").value.trim(), event);
  $("line").blur(); // so that the keys steer him again
}

function showBar(state, live) {
  const waiting = { title: "Connecting", tone: "idle", text: "" };
  const lost = { title: "Link lost", tone: "danger", text: link.refused ? "He has been restarted. Open the new address that he printed." : LOST };
  const { title, tone, text, action, reason } = live ? state.status : wasLive ? lost : waiting;
  set($("bar"), { "data-tone": tone });
  write($("mode"), title);
  write($("advice"), text);
  const refused = performance.now() < refusal.until && refusal.title === title ? refusal.text : "";
  const news = live ? [state.answer, reason, state.heat.urgent && state.heat.summary] : [];
  write($("detail"), [refused, ...news].filter(Boolean).join(" · "));
  const driver = !live ? "" : state.driving ? "You are driving" : state.driver ? `Driven by ${state.driver}` : "Nobody is driving";
  set(write($("driver"), driver), { title: driver });
  $("next").hidden = !action;
  if (action) set(write($("next"), labelOf(buttonFor(action))), { onclick: (event) => command(action, "", event) });
  const heading = `${title} – ${character.name}'s console`;
  if (document.title !== heading) document.title = heading;
}

function showObstacles(state) {
  for (const button of document.querySelectorAll("[data-command]")) {
    const reason = obstacle(button.dataset.command), note = button.querySelector("small");
    button.dataset.hint ??= note?.textContent ?? button.title;
    set(button, { "aria-disabled": Boolean(reason), title: reason || button.dataset.hint });
    if (note) write(note, reason.length > 30 ? "Not yet: see above" : reason || button.dataset.hint);
  }
  for (const [name, values] of Object.entries(hands.values)) {
    const held = values.some(Boolean), stick = $(name).querySelector(".stick");
    const taken = name === "walk" && held && state?.driver && !state.driving;
    const reason = obstacle(name) || (held && !state.counts[name] ? "Let go first" : taken ? "Someone else is driving" : "");
    write(set(stick, { "aria-disabled": Boolean(reason) }).querySelector("p"), reason);
    for (const button of $(name).querySelectorAll("button")) set(button, { "aria-disabled": Boolean(obstacle(name)) });
  }
  write($("voice-reason"), obstacle("say"));
}

function showClips(state, live) {
  const favourites = Object.values(character.gamepad.clips).filter((name) => state.clips.includes(name));
  clips = [...new Set([...favourites, ...state.clips])];
  fill($("clips"), clips, () => clips.map((name, i) => html(
    "button", { "data-command": "play", "data-words": name, "aria-label": name, "aria-keyshortcuts": CLIP_KEYS[i] ?? "" },
    html("kbd", {}, CLIP_KEYS[i] ?? ""), html("span", {}, name.replaceAll("_", " ")),
  )));
  const { name, progress } = live ? state.clip : { name: "", progress: 0 };
  clips.forEach((clip, i) => set($("clips").children[i], { "aria-pressed": clip === name }));
  write($("playing"), name ? `Playing ${name}` : obstacle("play") || "No clip is playing");
  $("clip-progress").value = progress;
}

function showHeat({ summary, urgent, rows }) {
  const row = ({ name, word, tone, share, figure }) => html(
    "li", { "data-tone": tone }, html("span", {}, name), html("span", {}, figure ? `${word}, ${figure}` : word),
    html("progress", { value: share, "aria-label": `Heat of ${name}` }),
  );
  set(write($("heat"), summary), { "data-tone": urgent && rows[0].tone === "good" ? "busy" : rows[0].tone });
  const [hottest, others] = [rows.slice(0, HOTTEST), $("all-motors").open ? rows.slice(HOTTEST) : []];
  fill($("hottest"), hottest, () => hottest.map(row));
  fill($("motors"), others, () => others.map(row));
}

function show() {
  const { state, live } = link;
  wasLive ||= live;
  document.body.classList.toggle("lost", wasLive && !live);
  showBar(state, live);
  if (state) {
    showStage(state);
    showFloor(state);
    showDirection(state);
    showVoice(state, live);
    playTracks(state, live);
    showClips(state, live);
    showHeat(state.heat);
    fill($("notices"), state.notices, () => state.notices.map((notice) => html("li", {}, notice)));
    $("warnings").hidden = !state.notices.length;
    write($("tabs").lastElementChild, state.notices.length ? `Robot (${state.notices.length})` : "Robot");
    $("simulation").hidden = !state.offers.push;
    $("restart").hidden = !state.offers.restart;
    $("rise").hidden = !state.offers.rise;
    $("confirm").hidden = state.offers.restart;
  }
  showObstacles(state);
}

$("sounds").append(...character.sounds.map((name) =>
  html("button", { "data-command": "sound", "data-words": name, "aria-label": `Sound: ${name}` }, name.replaceAll("_", " "))));
for (const button of $("pushes").children) button.dataset.command = "push";
$("push-speed").oninput = () => write($("push-figure"), `${Number($("push-speed").value).toFixed(1)} m/s`);
$("push-speed").onpointerup = () => $("push-speed").blur();
for (const tab of $("tabs").children) {
  tab.onclick = () => {
    document.body.dataset.tab = tab.dataset.tab;
    for (const each of $("tabs").children) set(each, { "aria-pressed": each === tab });
  };
}

function press(button, event) {
  const { command: name, words, push } = button.dataset;
  if (name === "say") say(event);
  else if (name !== "estop") command(name, words, event, push ? { push: push.split(",").map((part) => part * $("push-speed").value) } : {});
}

addEventListener("click", (event) => {
  const button = event.target.closest("[data-command]");
  if (button) press(button, event);
});

// A browser makes no click of a tap while another finger is down, as on a stick.
const taps = new Map(); // by finger: where it came down, and whether it has had company
addEventListener("touchstart", ({ changedTouches, touches }) => {
  for (const { identifier, clientX, clientY } of changedTouches) taps.set(identifier, { x: clientX, y: clientY });
  if (touches.length > 1) for (const { identifier } of touches) Object.assign(taps.get(identifier) ?? {}, { shared: true });
});
addEventListener("touchend", (event) => {
  for (const { identifier, target, clientX, clientY } of event.changedTouches) {
    const tap = taps.get(identifier), button = target.closest("button");
    taps.delete(identifier);
    if (!tap?.shared || !button || Math.hypot(clientX - tap.x, clientY - tap.y) > 20) continue;
    if (event.cancelable) event.preventDefault();
    if (button.dataset.command) press(button, event);
    else button.onclick?.(event);
  }
});

onSpace((event) => command("stop", "", event));
addEventListener("keydown", (event) => {
  if (event.target === $("line") && event.key === "Enter" && !event.isComposing) return say(event);
  if (event.target === $("show-name") && event.key === "Enter" && !event.isComposing) return $("save").onclick(event);
  if (isTyping(event) || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const clip = clips[CLIP_KEYS.indexOf(event.code.replace(/^(Digit|Numpad|Key)/, ""))];
  if (clip !== undefined) command("play", clip, event);
  else if (event.code === "KeyX") command("cancel", "", event);
  else if (event.code === "KeyN") command("go", "", event);
}, { capture: true });

carrier.failed = refuse;
carrier.send = (event) => {
  refusal.until = 0;
  link.send({ command: "estop" }, event);
  return link.live;
};
$("save").onclick = (event) => saveDrawn(link.state, command, event);
watchFloor(command);
watchGamepad(hands, command, () => {
  const { gaits = [], gait } = link.state ?? {};
  if (gaits.length) command("gait", gaits[(gaits.indexOf(gait) + 1) % gaits.length]);
});
show();
