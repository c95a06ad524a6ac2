// The gait editor: joins the page's parts. The server owns each gait and its history, and the page
// runs at most one drag ahead of it. The tab's address names its gait.

import { character } from "../character.js";
import { $, clamp, fill, html, isTyping, set, write } from "../dom.js";
import { placeOf, showFindings, showUse } from "./checks.js";
import { fields } from "./fields.js";
import { floor } from "./floor.js";
import { graph } from "./graph.js";
import { AXES, slider } from "./inputs.js";
import { Link, post } from "./link.js";
import { ask, say, showSteps } from "./messages.js";
import { Player } from "./player.js";
import { between, stage } from "./stage.js";

const SETTLE = 400; // ms without a request, before all velocities are checked
const WATCH = 1000; // ms between two looks for a change on disk or in another tab
const FAINT = 0.25; // the share of a sample in the walk, below which an edit to it hardly shows

let state = null; // the server's last answer
let samples = new Map(); // as edited here
let selected = "", velocity = [0, 0, 0];
let swept = "", sweepTimer = 0, lost = false;
let tried = ""; // what the take in physics is of

const basis = () => ({ gait: state?.gait ?? "", run: state?.run ?? "", revision: state?.revision ?? "" });
const subject = () => JSON.stringify([state.gait, state.revision, state.preview.velocity]);
const link = new Link(basis, () => ({ velocity, sample: selected }), receive);
const plan = floor();
const playback = new Player(() => picture.redraw());
const picture = stage(draw);
const showFields = fields(edit);
const curves = graph(edit, playback);
const speeds = AXES.map((axis, i) => {
  const [min, max] = character.ranges[i];
  return slider({ ...axis, min, max }, (value) => look(velocity.with(i, value)));
});

function look(wanted) {
  velocity = wanted.map((value, axis) => clamp(value, ...character.ranges[axis]));
  speeds.forEach((speed, axis) => speed.show(velocity[axis]));
  link.send("view", {}, "view");
}

function open(gait) {
  document.querySelector("main").inert = true; // an edit meanwhile would be to the gait that is leaving
  link.send("view", { gait });
}

function select(name) {
  selected = name;
  look(samples.get(name).velocity);
  showSamples();
}

function edit(change, gesture = "", all = false) {
  for (const sample of all ? samples.values() : [samples.get(selected)]) change(sample);
  submit(gesture);
}

function submit(gesture = "") {
  link.send("edit", { samples: structuredClone([...samples]), gesture }, gesture);
  showSamples();
}

function visit({ velocity: where, phases }) {
  look(where);
  if (phases.length) playback.seek((phases[Math.floor(phases.length / 2)] + 1e-6) / state.preview.poses.length);
}

function receive(reply, { action, body, since }) {
  const before = state;
  document.querySelector("main").inert = !(reply.preview ?? state);
  lost = Boolean(reply.lost);
  state = reply.preview ? reply : state;
  if (!state) {
    say(reply.error, "danger", html("button", { onclick: () => open("") }, "Open the first gait"));
    return;
  }
  if (!link.ahead) samples = new Map(structuredClone(state.samples));
  if (!samples.has(selected)) selected = state.sample;
  show();
  if (reply.error) say(reply.error, "danger");
  else if (reply.saved) say(reply.saved, "good", html("button", { onclick: $("train").onclick }, "Take it to the robot…"));
  else if (reply.notice) say(reply.notice, "busy");
  else if (action !== "view" || "gait" in body || reply.revision !== before?.revision || !$("message").matches("[data-tone=good]")) hint();
  if (reply.preview) $("latency").textContent = `Preview in ${Math.round(performance.now() - since)} ms`;
  clearTimeout(sweepTimer);
  if (swept !== state.revision && reply.preview) sweepTimer = setTimeout(sweep, SETTLE);
  if (reply.concerns) confirmSave(body.name, reply.concerns);
  if (reply.steps) showSteps(reply.steps, action === "train" && state.unsaved && "These are for the saved file, which lacks your latest edits.");
}

// An edit to a sample that this walk does not use would seem to do nothing.
function hint() {
  const share = state.preview.weights[selected] ?? 1;
  if (share >= FAINT) return say("");
  const text = share ? `Only ${Math.ceil(100 * share)} % of this walk is ${selected}, so edits to it hardly show.` : `This walk does not use ${selected}, so edits to it do not show.`;
  say(text, "busy", html("button", { onclick: () => select(selected) }, "Show its walk"));
}

async function sweep() {
  if (!link.idle) return; // its answer starts the wait again
  const reply = await post("sweep", basis());
  if (!reply.findings || reply.revision !== state.revision) return;
  swept = reply.revision;
  showFindings(set($("sweep"), { "aria-busy": false }), reply.findings, visit, true);
}

async function tryPhysics() {
  if (!state) return;
  if (playback.take) return playback.replay(null), hint();
  $("physics").disabled = true;
  say("Simulating…", "busy");
  while (!link.idle) await new Promise((go) => setTimeout(go, 50)); // a value that was just typed is part of it
  const wanted = subject(), reply = await post("physics", { ...basis(), velocity });
  $("physics").disabled = false;
  if (reply.error) return say(`It cannot be tried: ${reply.error}`, "danger");
  if (subject() !== wanted || reply.revision !== state.revision) return say("The walk changed while it was simulated. Try it again.", "busy");
  const { fellAt, failure, jointError } = reply.take, made = reply.take.velocity.map((speed, axis) => (velocity[axis] ? speed : 0));
  tried = wanted;
  playback.replay(reply.take);
  if (fellAt !== null) say(`In physics he falls after ${fellAt.toFixed(1)} s. A trained policy may still manage it.`, "danger");
  else if (failure) say(`In physics he is stopped, because ${failure}.`, "danger");
  else say(`In physics he stays up (${placeOf(made)}), with his joints ${jointError.toFixed(1)}° from the gait.`, "good");
}

async function watch() {
  if (state && link.idle) {
    const seen = state, reply = await post("watch", basis());
    const changed = Object.keys(reply).some((key) => JSON.stringify(reply[key]) !== JSON.stringify(seen[key]));
    if (reply.error) say(reply.error, "danger");
    else if ((changed || lost) && seen === state && link.idle) link.send("view", {}, "view");
    lost = Boolean(reply.error);
  }
  setTimeout(watch, WATCH);
}

function show() {
  const walk = state.preview, address = `?gait=${encodeURIComponent(state.gait)}`;
  document.title = `${state.unsaved ? "• " : ""}${state.gait} – ${character.name}'s gait editor`;
  if (location.search !== address) history.replaceState(null, "", address);
  fill($("gait"), state.gaits, () => state.gaits.map((name) => html("option", { value: name }, name)));
  $("gait").value = state.gait;
  $("undo").disabled = !state.canUndo;
  $("redo").disabled = !state.canRedo;
  $("revert").disabled = !state.unsaved || Boolean(state.unreadable);
  $("unsaved").hidden = !state.unsaved;
  set($("sweep"), { "aria-busy": swept !== state.revision });
  showBanners();
  showSamples();
  showUse(walk);
  showFindings($("findings"), walk.findings, visit);
  plan.show(walk);
  playback.show(walk);
  if (playback.take && tried !== subject()) playback.replay(null), say("");
}

function showBanners() {
  const { gait, behind, unreadable, draftProblem, drafts } = state;
  const banner = (text, ...buttons) => html("li", {}, text, ...buttons.map(([label, onclick]) => html("button", { onclick }, label)));
  const discard = async (name) =>
    (await ask({ title: "Discard those edits?", content: ["This cannot be undone."], yes: "Discard" })) && link.send("discard", { name });
  fill($("banners"), [gait, behind, unreadable, draftProblem, drafts], () => [
    unreadable && banner(`${gait}.yaml has changed on disk, and cannot be used as it is: ${unreadable}`),
    behind && !unreadable && banner(`${gait}.yaml has changed on disk since these edits began.`, ["Revert to the file", $("revert").onclick]),
    draftProblem && banner(draftProblem),
    ...drafts.map(([name, time]) => banner(
      `There are other unsaved edits of ${gait}, from ${new Date(1000 * time).toLocaleString()}.`,
      ["Bring them back", () => link.send("restore", { name })], ["Discard…", () => discard(name)],
    )),
  ].filter(Boolean));
}

function whyNotAdd() {
  if (samples.size >= character.maxSamples) return `A gait has at most ${character.maxSamples} samples, so remove one before you add another.`;
  const taken = [...samples.values()].some((sample) => String(sample.velocity) === String(velocity));
  return taken || velocity.filter(Boolean).length !== 1 ? "To add a sample, show a velocity along one axis that has none yet." : "";
}

function showSamples() {
  const names = [...samples.keys()], sample = samples.get(selected), inPlace = !sample.velocity.some(Boolean);
  fill($("samples"), names, () => names.map((name) => html("button", { onclick: () => select(name) }, name)));
  names.forEach((name, i) => {
    const share = state.preview.weights[name] ?? 0;
    set($("samples").children[i], { "aria-pressed": name === selected, title: `${Math.round(100 * share)} % of the walk shown` });
    $("samples").children[i].style.setProperty("--weight", share);
  });
  $("add").disabled = Boolean(whyNotAdd());
  $("remove").disabled = inPlace;
  write($("why"), `${whyNotAdd()}${inPlace ? " The sample in place cannot be removed." : ""}`);
  write($("sample-title"), selected);
  showFields(sample);
  curves.show(sample, state.curves, state.savedCurves);
}

function draw(seconds) {
  if (!state) return;
  playback.tick(seconds);
  const { poses, findings } = state.preview, frame = Math.floor(playback.phase * poses.length);
  // In motion, a joint is red for the whole cycle, or a brief excess would fall between two pictures.
  const exceeded = findings.filter(({ limit, phases }) => limit && (playback.playing || phases.includes(frame)));
  const { take } = playback;
  if (take) picture.pose(take.poses, null, playback.progress, between(take.paths, playback.progress), []);
  else picture.pose(poses, state.ghost, playback.phase, playback.path, exceeded.map(({ joint }) => joint));
  plan.play(frame);
  curves.play();
}

async function confirmSave(name, concerns) {
  const sure = await ask({ title: `Save as ${name}?`, content: Object.values(concerns), yes: "Save anyway" });
  if (sure) link.send("save", { name, accepted: Object.keys(concerns) });
}

for (const action of ["undo", "redo", "revert", "train"]) $(action).onclick = () => link.send(action);
$("physics").onclick = tryPhysics;
$("gait").onchange = () => open($("gait").value);
$("save").onclick = () => link.send("save", { name: state.gait });
$("save-as").onclick = async () => {
  const name = await ask({ title: "Save under a new name", name: `my_${state.gait}`, yes: "Save" });
  if (name !== null) link.send("save", { name });
};
$("remove").onclick = () => {
  samples.delete(selected);
  [selected] = samples.keys();
  submit();
};
$("add").onclick = async () => {
  const name = await ask({ title: `Add a copy of ${selected} at this velocity`, name: "", yes: "Add" });
  if (name === null) return;
  if (samples.has(name)) return say(`There is already a sample named ${name}.`, "danger");
  samples.set(name, { ...structuredClone(samples.get(selected)), velocity: [...velocity] });
  selected = name;
  submit();
};

document.onkeydown = (event) => {
  if ($("dialog").open || !state) return;
  const commands = { z: event.shiftKey ? "redo" : "undo", y: "redo", s: "save" };
  const steps = isTyping(event) || event.target.matches("[type=range], select") || event.altKey ? {} : { arrowleft: "back", arrowright: "forth" };
  const id = (event.ctrlKey || event.metaKey ? commands : steps)[event.key.toLowerCase()];
  if (!id) return;
  event.preventDefault();
  if (isTyping(event)) event.target.blur(); // which enters what was being typed
  $(id).onclick();
};

$("character").textContent = `Gaits of ${character.name}`;
$("velocity").append(...speeds.map((speed) => speed.element));
for (const speed of speeds) speed.show(0);
open(new URLSearchParams(location.search).get("gait") ?? "");
watch();
