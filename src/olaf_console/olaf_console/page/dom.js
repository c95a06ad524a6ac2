// Making elements. Text is only ever added as text.

export const $ = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const round = (value, digits = 4) => Number(value.toFixed(digits));

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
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

// Writing the same text again would have a screen reader say it again.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
  return element;
}

// Fills `element` with `make()` only when `data` has changed, so that a click under way is not lost.
const filledWith = new WeakMap();
export function fill(element, data, make) {
  const key = JSON.stringify(data);
  if (filledWith.get(element) !== key) element.replaceChildren(...make());
  filledWith.set(element, key);
}

export const isTyping = (event) => event.target.matches?.("input[type=text]");

// Both pages have their own use for Space, so it never presses the control that has the focus.
// Enter does, and ticks a box too.
export function onSpace(action) {
  const isOurs = (event) => event.code === "Space" && !isTyping(event) && !document.querySelector("dialog[open]");
  addEventListener("keyup", (event) => isOurs(event) && event.preventDefault());
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.type === "checkbox") event.target.click();
    if (!isOurs(event)) return;
    event.preventDefault();
    if (!event.repeat) action(event);
  });
}
