// The keys of one curve of a sample. A key's place is a share of the shared phase, or of the swing
// for the foot's height. Each change returns the new keys, with the one to choose.

import { character } from "../character.js";
import { clamp, round } from "../dom.js";

export const SWING = "swing_height";
const MOST = 32;
const GAP = character.keyGap + 2e-4; // with room for rounding

const evenly = (curve, i, count) => (curve === SWING ? (i + 1) / (count + 1) : i / count);
export const spread = (curve, values) => values.map((value, i) => ({ place: evenly(curve, i, values.length), value }));

// Of a curve named `neck.JOINT` or `show.ROLE`: the sample's group of curves, and its name there.
const grouped = (curve) => curve.match(/^(neck|show)\.(.*)/s)?.slice(1) ?? [];

export function keysOf(sample, curve) {
  const [group, name] = grouped(curve), values = group ? sample[group][name] ?? [0] : sample[curve];
  return spread(curve, values).map((key, i) => ({ ...key, place: sample.phases[curve]?.[i] ?? key.place }));
}

export function setKeys(sample, curve, keys) {
  const [group, name] = grouped(curve), values = keys.map(({ value }) => value);
  const even = keys.length === 1 && curve !== SWING || keys.every(({ place }, i) => Math.abs(place - evenly(curve, i, keys.length)) < 1e-4);
  if (even) delete sample.phases[curve];
  else sample.phases[curve] = keys.map(({ place }) => round(place));
  if (!group) sample[curve] = values;
  else if (values.length === 1 && values[0] === 0) delete sample[group][name];
  else sample[group][name] = values;
}

const stepLater = (keys) =>
  keys.length === 1 ? keys : keys.map(({ place, value }) => ({ place: round(place + 0.5) % 1, value })).sort((a, b) => a.place - b.place);

// Whether the other arm does what this one does, a step later.
export function partnered(sample, curve) {
  if (!character.partners[curve]) return false;
  const [own, other] = [stepLater(keysOf(sample, curve)), keysOf(sample, character.partners[curve])];
  return own.length === other.length && own.every((key) => other.some((each) => same(each, key)));
}

// With `both`, the other arm is given them too.
export function setArms(sample, curve, keys, both) {
  setKeys(sample, curve, keys);
  if (both) setKeys(sample, character.partners[curve], stepLater(keys));
}

const twinOf = (curve, { place, value }) => ({ place: round(place + 0.5) % 1, value: character.mirrors[curve] * value + 0 });
const apart = (a, b) => Math.abs(((a.place - b.place + 1.5) % 1) - 0.5);
const same = (a, b) => apart(a, b) < 1e-3 && Math.abs(a.value - b.value) < 1e-6;
const twinIn = (curve, keys, key) => keys.find((each) => same(each, twinOf(curve, key)));

// Whether the second step repeats the first.
export function symmetric(curve, keys) {
  if (!character.mirrors[curve]) return true;
  return keys.length === 1 ? twinOf(curve, keys[0]).value === keys[0].value : keys.every((key) => twinIn(curve, keys, key));
}

// Twins are kept only on a curve that has them, so that an edit never evens out a limp.
const paired = (curve, keys, alike) => alike && Boolean(character.mirrors[curve]) && symmetric(curve, keys);
const without = (curve, keys, key, twins) => keys.filter((each) => each !== key && !(twins && each === twinIn(curve, keys, key)));

function result(keys, chosen) {
  keys.sort((a, b) => a.place - b.place);
  return { keys, chosen: Math.max(keys.indexOf(chosen), 0) };
}

export function moveKey(curve, keys, index, { place, value }, alike) {
  const swing = curve === SWING, twins = paired(curve, keys, alike) && keys.length > 1;
  const low = (keys[index - 1]?.place ?? (swing ? 0 : keys.at(-1).place - 1)) + GAP;
  const high = (keys[index + 1]?.place ?? (swing ? 1 : keys[0].place + 1)) - GAP;
  const fixed = place === keys[index].place || low > high;
  const key = {
    place: fixed ? keys[index].place : round(clamp(place, Math.max(low, 0), Math.min(high, 0.999))),
    value: swing ? Math.max(value, 0) : value,
  };
  return result([...without(curve, keys, keys[index], twins), key, ...(twins ? [twinOf(curve, key)] : [])], key);
}

// Returns null if there is no room for it.
export function addKey(curve, keys, key, alike) {
  const twins = paired(curve, keys, alike);
  const old = twins && keys.length === 1 ? [keys[0], twinOf(curve, keys[0])] : keys;
  const all = [...old, key, ...(twins ? [twinOf(curve, key)] : [])];
  const outside = curve === SWING ? key.place < GAP || key.place > 1 - GAP : key.place < 0 || key.place >= 1;
  return outside || all.length > MOST || old.some((each) => apart(each, key) < GAP) ? null : result(all, key);
}

export function removeKey(curve, keys, index, alike) {
  const rest = without(curve, keys, keys[index], paired(curve, keys, alike));
  return result(rest.length ? rest : spread(curve, [0]), rest[index - 1]);
}
