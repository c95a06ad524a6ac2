// Every value of one sample.

import { curve } from "./curve.js";
import { $, html, round } from "./dom.js";
import { slider } from "./inputs.js";
import { timing } from "./timing.js";

export const AXES = [["Forward", "m/s", 0.01], ["Left", "m/s", 0.01], ["Turn", "rad/s", 0.02]];

const NECK = "neck.";
const read = (sample, key) => (key.startsWith(NECK) ? sample.neck[key.slice(NECK.length)] ?? [0] : sample[key]);

function write(sample, key, value) {
  if (!key.startsWith(NECK)) sample[key] = value;
  else if (value.length === 1 && value[0] === 0) delete sample.neck[key.slice(NECK.length)];
  else sample.neck[key.slice(NECK.length)] = value;
}

// `edit(change, gesture, all)` applies `change` to the selected sample, or to all of them.
export function fields(character, edit) {
  let sample;
  const mirrored = () => $("mirror").checked;
  const controls = new Map();
  const add = (key, label, make) => {
    const toAll = () => {
      const value = read(sample, key);
      edit((each) => write(each, key, structuredClone(value)), "", true);
    };
    const title = `${label}: copy to all samples`;
    const button = html("button", { class: "small", title, "aria-label": title, onclick: toAll }, "all");
    controls.set(key, make((value, gesture) => edit((each) => write(each, key, value), gesture), button));
  };
  const number = (key, label, unit, min, max, step) =>
    add(key, label, (...rest) => slider({ label, unit, min, max, step }, ...rest));
  const spline = (key, label, unit, span, mirror) =>
    add(key, label, (...rest) => curve({ label, unit, span, mirror }, mirrored, ...rest));

  const speeds = AXES.map(([, unit, step], axis) => {
    const [min, max] = character.ranges[axis];
    const change = (value, gesture) => edit((each) => (each.velocity[axis] = value), gesture);
    return slider({ label: "Its velocity", unit, min, max, step }, change);
  });
  const { stanceWidth, legLength } = character;
  add("events", "Timing", (...rest) => timing(mirrored, ...rest));
  number("stance_width", "Stance width", "m", 0.5 * stanceWidth, 1.6 * stanceWidth, 0.001);
  number("splay", "Splay", "rad", -0.5, 0.5, 0.01);
  number("heel_strike", "Heel strike", "rad", -0.8, 0.8, 0.01);
  number("toe_off", "Toe off", "rad", -0.8, 0.8, 0.01);
  spline("swing_height", "Swing height", "m", round(0.25 * legLength, 3), 0);
  spline("pelvis_height", "Pelvis height", "m", round(0.1 * legLength, 3), 1);
  spline("pelvis_roll", "Pelvis roll", "rad", 0.15, -1);
  spline("pelvis_pitch", "Pelvis pitch", "rad", 0.25, 1);
  spline("pelvis_yaw", "Pelvis yaw", "rad", 0.25, -1);
  for (const { name, mirror } of character.neck) spline(NECK + name, name, "rad", 0.35, mirror);
  $("fields").append(...[...speeds, ...controls.values()].map((control) => control.element));

  return {
    show(selected, curves) {
      sample = selected;
      speeds.forEach((speed, axis) => {
        speed.element.hidden = sample.velocity[axis] === 0;
        speed.show(sample.velocity[axis]);
      });
      for (const [key, control] of controls) control.show(read(sample, key), curves[key]);
    },
    play(phase) {
      for (const control of controls.values()) control.play?.(phase);
    },
  };
}
