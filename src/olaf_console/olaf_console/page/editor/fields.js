// The values of a sample that are no curves: its velocity, timing, stance and roll.

import { character } from "../character.js";
import { $, html } from "../dom.js";
import { AXES, box, SECONDS, slider } from "./inputs.js";
import { evened, EVENTS, limps, moved, named, stretched, timesOf } from "./timing.js";

const EVENT_LABELS = ["Left lifts", "Left lands", "Right lifts", "Right lands"];

// `edit(change, gesture, all)` applies `change` to the selected sample, or to all of them.
// Returns the function that shows a sample.
export function fields(edit) {
  let sample;
  const toAll = (key) => {
    const title = `${character.fields[key].label}: copy to all samples`;
    const onclick = () => {
      const value = sample[key];
      edit((each) => (each[key] = structuredClone(value)), "", true);
    };
    return html("button", { class: "small", title, "aria-label": title, onclick }, "all");
  };
  const retime = (times, gesture) => edit((each) => (each.events = named(times)), gesture);

  const speeds = AXES.map((axis, i) => {
    const [min, max] = character.ranges[i];
    const speed = slider({ ...axis, label: "Its velocity", min, max }, (value, gesture) => edit((each) => (each.velocity[i] = value), gesture));
    speed.element.classList.add("speed");
    return speed;
  });
  const { stanceWidth } = character;
  const usual = { stance_width: [0.5 * stanceWidth, 1.6 * stanceWidth, 0.1], splay: [-0.5, 0.5, 0.5], heel_strike: [-0.8, 0.8, 0.5], toe_off: [-0.8, 0.8, 0.5] };
  const numbers = Object.entries(usual).map(([key, [min, max, step]]) =>
    [key, slider({ ...character.fields[key], min, max, step }, (value, gesture) => edit((each) => (each[key] = value), gesture), toAll(key))]);

  const cycle = slider(
    { label: "Cycle", ...SECONDS, min: 0.2, max: 1.6, step: 0.01 },
    (length, gesture) => retime(stretched(timesOf(sample), length), gesture), toAll("events"),
  );
  const events = EVENTS.map((_, i) => box(EVENT_LABELS[i], SECONDS, (time) => retime(moved(timesOf(sample), i, time, $("mirror").checked))));
  const limp = html(
    "div", { id: "limp", class: "row" }, html("p", { class: "note grow" }, "It limps, so each event moves alone."),
    html("button", { class: "small", onclick: () => retime(evened(timesOf(sample))) }, "Even it out"),
  );
  $("fields").append(
    ...[...speeds, ...numbers.map(([, number]) => number), cycle].map((control) => control.element),
    html("div", { class: "events" }, ...events.map((each, i) => html("label", {}, EVENT_LABELS[i], each.element))),
    html("label", {}, html("input", { id: "mirror", type: "checkbox", checked: "" }), "Keep left and right alike"), limp,
  );

  return (selected) => {
    sample = selected;
    speeds.forEach((speed, axis) => {
      speed.element.hidden = sample.velocity[axis] === 0;
      speed.show(sample.velocity[axis]);
    });
    for (const [key, number] of numbers) number.show(sample[key]);
    const times = timesOf(sample);
    cycle.show(times[3]);
    events.forEach((each, i) => each.show(times[i]));
    limp.hidden = !limps(times);
  };
}
