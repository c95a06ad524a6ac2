// Making elements. Text is only ever added as text.

export const $ = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const round = (value, digits = 4) => Number(value.toFixed(digits));
export const points = (rows) => rows.map(([x, y]) => `${x},${y}`).join(" ");

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  return element;
}

export function html(tag, attributes = {}, ...children) {
  const element = set(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  const element = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

// A name for all the changes of one drag, which undo takes back together.
export const newGesture = () => String(Math.random());

// Calls `move(index, point, gesture)` while a `.handle` of `picture` is dragged, and `end` after.
// The picture holds the pointer, so its handles may be drawn anew meanwhile.
export function draggable(picture, move, end) {
  let drag = null;
  picture.onpointerdown = (event) => {
    if (!event.target.matches(".handle")) return;
    drag = { index: Number(event.target.dataset.index), gesture: newGesture() };
    picture.setPointerCapture(event.pointerId);
  };
  picture.onpointermove = (event) => {
    if (!drag) return;
    const point = new DOMPoint(event.clientX, event.clientY);
    move(drag.index, point.matrixTransform(picture.getScreenCTM().inverse()), drag.gesture);
  };
  picture.onlostpointercapture = () => {
    drag = null;
    end();
  };
  return () => drag !== null;
}

// Resolves to the name that was typed, to true if none was asked for, or to null for Cancel.
export function ask({ title, reasons = [], name = null, yes }) {
  const dialog = $("dialog");
  const input = dialog.querySelector("input");
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector("ul").replaceChildren(...reasons.map((reason) => html("li", {}, reason)));
  dialog.querySelector("[value=yes]").textContent = yes;
  input.hidden = name === null;
  input.value = name ?? "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    // Not `close`: it comes a frame late, and would answer a question that was asked meanwhile.
    dialog.onsubmit = ({ submitter }) => resolve(submitter.value ? input.hidden || input.value.trim() : null);
    dialog.oncancel = () => resolve(null);
  });
}

export function say(text, { error = false, commands = [] } = {}) {
  $("message").className = error ? "error" : "";
  $("message").replaceChildren(text, ...commands.map((command) => html("code", {}, command)));
}
