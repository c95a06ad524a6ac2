// Joins the page's parts. The server owns the gait and its history; the page runs at most one
// drag ahead of it.

import { showFindings, showUse } from "./checks.js";
import { $, ask, clamp, html, say, set } from "./dom.js";
import { AXES, fields } from "./fields.js";
import { floor } from "./floor.js";
import { slider } from "./inputs.js";
import { Link, post } from "./link.js";
import { player } from "./player.js";
import { stage } from "./stage.js";

const SETTLE = 400; // ms without a request, before all velocities are checked

const [character, meshes] = await Promise.all([
  fetch("character").then((response) => response.json()),
  fetch("meshes").then((response) => response.arrayBuffer()),
]);

let state = null; // the server's last answer
let samples = new Map(); // as edited here
let selected = "";
let velocity = [0, 0, 0];
let swept = "", sweepTimer = 0;

const link = new Link(() => ({ revision: state?.revision ?? "", velocity, sample: selected }), receive);
const plan = floor();
const form = fields(character, edit);
const playback = player(draw);
const picture = stage($("stage"), character, meshes, playback.redraw);
const speeds = AXES.map(([label, unit, step], axis) => {
  const [min, max] = character.ranges[axis];
  return slider({ label, unit, min, max, step }, (value) => look(velocity.with(axis, value)));
});

function look(wanted) {
  velocity = wanted.map((value, axis) => clamp(value, ...character.ranges[axis]));
  speeds.forEach((speed, axis) => speed.show(velocity[axis]));
  link.send("view", {}, "view");
}

function select(name) {
  selected = name;
  showSamples();
  look(samples.get(name).velocity);
}

function edit(change, gesture = "", all = false) {
  for (const sample of all ? samples.values() : [samples.get(selected)]) change(sample);
  submit(gesture);
}

function submit(gesture = "") {
  link.send("edit", { samples: structuredClone([...samples]), gesture }, gesture);
  showSamples();
}

function visit(finding) {
  look(finding.velocity);
  if (finding.phases.length) playback.stopAt(finding.phases[Math.floor(finding.phases.length / 2)]);
}

function receive(reply, { action, body, since }) {
  if (reply.error) say(reply.error, { error: true });
  else if (reply.saved) say(reply.saved, { commands: reply.commands });
  else if (action !== "view" || reply.revision !== state?.revision) say(reply.notice);
  state = reply.preview ? reply : state;
  if (!state) return;
  if (!link.ahead) samples = new Map(structuredClone(state.samples));
  if (!samples.has(selected)) selected = state.sample;
  show();
  $("latency").textContent = `Preview in ${Math.round(performance.now() - since)} ms`;
  clearTimeout(sweepTimer);
  if (swept !== state.revision && reply.preview) sweepTimer = setTimeout(sweep, SETTLE);
  if (reply.concerns) confirmSave(body.name, reply.concerns);
}

async function sweep() {
  if (!link.idle) return; // its answer starts the wait again
  const reply = await post("sweep", {});
  if (!reply.findings || reply.revision !== state.revision) return;
  swept = reply.revision;
  showFindings(set($("sweep"), { "aria-busy": false }), reply.findings, visit, true);
}

function show() {
  const walk = state.preview;
  document.title = `${state.unsaved ? "• " : ""}${state.gait} – gait editor`;
  if (String(state.gaits) !== String([...$("gait").options].map((option) => option.value))) {
    $("gait").replaceChildren(...state.gaits.map((name) => html("option", { value: name }, name)));
  }
  $("gait").value = state.gait;
  $("undo").disabled = !state.canUndo;
  $("redo").disabled = !state.canRedo;
  $("unsaved").hidden = !state.unsaved;
  set($("sweep"), { "aria-busy": swept !== state.revision });
  showSamples();
  showUse(character, walk);
  showFindings($("findings"), walk.findings, visit);
  plan.show(walk);
  playback.show(walk);
}

function showSamples() {
  const [names, list] = [[...samples.keys()], $("samples")];
  // Buttons are kept, or a click that began before an answer came would be lost.
  if (String(names) !== String([...list.children].map((button) => button.textContent))) {
    list.replaceChildren(...names.map((name) => html("button", { onclick: () => select(name) }, name)));
  }
  names.forEach((name, i) => {
    set(list.children[i], { "aria-pressed": name === selected });
    list.children[i].style.setProperty("--weight", state.preview.weights[name] ?? 0);
  });
  $("add").disabled = samples.size >= character.maxSamples;
  $("remove").disabled = !samples.get(selected).velocity.some(Boolean);
  form.show(samples.get(selected), state.curves);
}

function draw(frame, share, path) {
  const { bodies, findings } = state.preview;
  const exceeded = findings.filter((each) => each.limit && each.phases.includes(frame)).map((each) => each.joint);
  const alarmed = new Set(character.joints.filter(({ name }) => exceeded.includes(name)).map(({ body }) => body));
  picture?.(bodies[frame], bodies[(frame + 1) % bodies.length], share, path, alarmed);
  plan.play(frame);
  form.play((frame + share) / bodies.length);
}

async function confirmSave(name, accepted) {
  if (await ask({ title: `Save as ${name}?`, reasons: accepted, yes: "Save anyway" })) link.send("save", { name, accepted });
}

$("undo").onclick = () => link.send("undo");
$("redo").onclick = () => link.send("redo");
$("gait").onchange = () => link.send("open", { name: $("gait").value });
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
  const taken = [...samples.values()].some((sample) => String(sample.velocity) === String(velocity));
  if (taken || velocity.filter(Boolean).length !== 1) {
    return say("First set one of forward, left and turn to a value that no sample has, and the others to 0.", { error: true });
  }
  const name = await ask({ title: `Add a copy of ${selected} at this velocity`, name: "", yes: "Add" });
  if (name === null) return;
  if (samples.has(name)) return say(`There is already a sample named ${name}.`, { error: true });
  samples.set(name, { ...structuredClone(samples.get(selected)), velocity: [...velocity] });
  selected = name;
  submit();
};

document.onkeydown = (event) => {
  if ($("dialog").open) return;
  const key = event.key.toLowerCase();
  const control = { z: event.shiftKey ? "redo" : "undo", y: "redo", s: "save" }[key];
  const id = event.ctrlKey || event.metaKey ? control : key === " " && event.target === document.body && "play";
  if (!id) return;
  event.preventDefault();
  if (event.target.matches("[type=text]")) event.target.blur(); // which enters what was being typed
  $(id).onclick();
};

$("character").textContent = `Gaits of ${character.name}`;
$("velocity").append(...speeds.map((speed) => speed.element));
if (!picture) $("stage").replaceWith(html("p", { id: "stage" }, "This browser has no WebGL 2, so there is no picture."));
look(velocity);
