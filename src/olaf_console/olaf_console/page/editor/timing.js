// A sample's four contact events, in seconds since the right foot landed.

import { character } from "../character.js";
import { clamp, round } from "../dom.js";

const GAP = character.tick; // the least between two events
export const EVENTS = ["left_off", "left_on", "right_off", "right_on"];

export const timesOf = (sample) => EVENTS.map((name) => sample.events[name]);
export const named = (times) => Object.fromEntries(EVENTS.map((name, i) => [name, round(times[i])]));
export const limps = ([off, on, otherOff, cycle]) => Math.abs(cycle - 2 * on) + Math.abs(otherOff - on - off) > 1e-3;

// Linear between the points, which is how the shared phase maps to a sample's time.
function interpolate(x, xs, ys) {
  const i = clamp(xs.findLastIndex((each) => each <= x), 0, xs.length - 2);
  return ys[i] + ((x - xs[i]) * (ys[i + 1] - ys[i])) / (xs[i + 1] - xs[i]);
}
export const toSeconds = (phase, times) => interpolate(phase, character.eventPhases, [0, ...times]);
export const toPhase = (seconds, times) => interpolate(seconds, [0, ...times], character.eventPhases);

const even = (support, step) => [support, step, step + support, 2 * step];
export const evened = ([off, on, otherOff, cycle]) => even(round((off + otherOff - on) / 2), round(cycle / 2));

// With `alike`, the other step follows: a landing sets the length of both, and a lift-off both
// double supports. A limp is never evened out that way.
export function moved(times, index, time, alike) {
  if (!alike || limps(times)) return times.with(index, clamp(time, (times[index - 1] ?? 0) + GAP, (times[index + 1] ?? Infinity) - GAP));
  const [support, step] = times;
  if (index % 2) return even(support, Math.max(round(index === 1 ? time : time / 2), support + GAP));
  return even(clamp(index === 0 ? time : time - step, GAP, step - GAP), step);
}

export function stretched(times, cycle) {
  let time = 0;
  return times.map((each, i) => (time += Math.max(GAP, round(((each - (times[i - 1] ?? 0)) * cycle) / times[3]))));
}
