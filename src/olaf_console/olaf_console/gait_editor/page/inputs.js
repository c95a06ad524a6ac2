// Boxes and sliders for numbers.

import { html, newGesture, round, say } from "./dom.js";

// Numbers apart by spaces, semicolons or commas. A comma between digits is a decimal comma,
// unless the text has decimal points.
function parse(text) {
  const plain = text.replaceAll("−", "-").replace(/[[\]]/g, " ");
  const pointed = plain.includes(".") ? plain : plain.replace(/(\d),(\d)/g, "$1.$2");
  const values = pointed.split(/[\s,;]+/).filter(Boolean).map(Number);
  return values.length && values.every(Number.isFinite) ? values : null;
}

// `change` gets a list of numbers if `many`, and otherwise one.
export function box(label, change, many = false) {
  const element = html("input", { type: "text", class: many ? "knots" : "number", "aria-label": label });
  let shown = "";
  element.onchange = () => {
    const typed = element.value;
    const values = parse(typed);
    element.value = shown;
    if (values && (many || values.length === 1)) change(many ? values : values[0]);
    else say(`${label}: "${typed}" is not ${many ? "a list of numbers" : "a number"}`, { error: true });
  };
  const show = (value) => {
    const typing = document.activeElement === element && element.value !== shown;
    shown = [value].flat().map((each) => round(each, 6)).join(", ");
    if (!typing) element.value = shown;
  };
  return { element, show };
}

// A slider over the usual values, and a box that takes any. `change` gets a value and a gesture.
export function slider({ label, unit, min, max, step }, change, ...extras) {
  let gesture = newGesture();
  const range = html("input", {
    type: "range", step, "aria-label": label,
    // A slider's steps count from its minimum, and must include zero.
    min: round(Math.floor(min / step + 1e-9) * step), max: round(Math.ceil(max / step - 1e-9) * step),
    oninput: () => change(Number(range.value), gesture),
    onchange: () => (gesture = newGesture()),
  });
  const number = box(label, change);
  const element = html(
    "div", { class: "row" },
    html("span", { class: "name" }, label), range, number.element, html("span", { class: "unit" }, unit), ...extras,
  );
  const show = (value) => {
    range.value = value;
    number.show(value);
  };
  return { element, show };
}
