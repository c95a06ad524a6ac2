// Boxes and sliders. They show degrees and centimetres, and give the file's radians and metres.

import { html, round } from "../dom.js";
import { say } from "./messages.js";

const DEGREES = 180 / Math.PI;
export const SECONDS = { unit: "s", scale: 1 };
export const AXES = [
  { label: "Forward", unit: "cm/s", scale: 100, step: 1 },
  { label: "Left", unit: "cm/s", scale: 100, step: 1 },
  { label: "Turn", unit: "°/s", scale: DEGREES, step: 1 },
];

// A name for all the changes of one drag, which undo takes back together.
export const newGesture = () => String(Math.random());

// Numbers apart by spaces, semicolons or commas, with or without their unit. A comma between
// digits is a decimal comma, unless the text has decimal points.
function parse(text, unit) {
  const plain = text.replaceAll("−", "-").replaceAll(unit, " ").replace(/[[\]]/g, " ");
  const pointed = plain.includes(".") ? plain : plain.replace(/(\d),(\d)/g, "$1.$2");
  const values = pointed.split(/[\s,;]+/).filter(Boolean).map(Number);
  return values.length && values.every(Number.isFinite) ? values : null;
}

// `change` gets a list of numbers if `many`, and otherwise one. `show` may give another unit.
export function box(label, field, change, many = false) {
  const element = html("input", { type: "text", class: many ? "list" : "number", "aria-label": label });
  let shown = "", exact = [];
  const figure = (value) => round(value * field.scale, field.scale === 1 ? 3 : 2);
  element.onchange = () => {
    const typed = element.value, figures = parse(typed, field.unit);
    element.value = shown;
    // A figure that was left as it stood keeps the digits that were not shown.
    const values = figures?.map((each, i) => (i in exact && each === figure(exact[i]) ? exact[i] : round(each / field.scale, 5)));
    if (values && (many || values.length === 1)) change(many ? values : values[0]);
    else say(`${label}: "${typed}" is not ${many ? "a list of numbers" : "a number"}`, "danger");
  };
  element.onkeyup = (event) => event.key === "Enter" && element.blur(); // which frees the page's keys
  const show = (value, other = field) => {
    const typing = document.activeElement === element && element.value !== shown;
    [field, exact] = [other, [value].flat()];
    shown = exact.map(figure).join(", ");
    if (!typing) element.value = shown;
  };
  return { element, show };
}

// A slider over the usual values, and a box that takes any. `change` gets a value and a gesture.
// `min` and `max` are in the file's unit, and `step` in the one that is shown.
export function slider({ label, unit, scale, min, max, step }, change, ...extras) {
  let gesture = newGesture();
  const range = html("input", {
    type: "range", step, "aria-label": label,
    // A slider's steps count from its minimum, and must include zero.
    min: round(Math.ceil((min * scale) / step - 1e-9) * step), max: round(Math.floor((max * scale) / step + 1e-9) * step),
    oninput: () => change(round(range.value / scale, 5), gesture),
    onchange: () => (gesture = newGesture()),
    onpointerup: () => range.blur(),
  });
  const number = box(label, { unit, scale }, change);
  const element = html(
    "div", { class: "row" },
    html("span", { class: "name" }, label), range, number.element, html("span", { class: "unit" }, unit), ...extras,
  );
  const show = (value) => {
    range.value = value * scale;
    number.show(value);
  };
  return { element, show };
}
