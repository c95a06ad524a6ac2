// The line under the header, and questions in a dialog.

import { $, html, set } from "../dom.js";

export function say(text, tone = "idle", ...buttons) {
  set($("message"), { "data-tone": tone }).replaceChildren(text, ...buttons);
}

// Resolves to the name that was typed, to true if none was asked for, or to null for Cancel.
export function ask({ title, content = [], name = null, yes = "" }) {
  const dialog = $("dialog"), input = $("name");
  $("question").textContent = title;
  $("explanation").replaceChildren(...content.map((part) => (typeof part === "string" ? html("p", {}, part) : part)));
  Object.assign($("yes"), { textContent: yes, hidden: !yes });
  $("no").textContent = yes ? "Cancel" : "Close";
  Object.assign(input, { hidden: name === null, value: name ?? "" });
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    // Not `close`: it comes a frame late, and would answer a question that was asked meanwhile.
    dialog.onsubmit = ({ submitter }) => resolve(submitter.value ? input.hidden || input.value.trim() : null);
    dialog.oncancel = () => resolve(null);
  });
}

// Commands to paste into a terminal, in order.
export function showSteps({ title, text, steps }, warning) {
  const minutes = html("input", { type: "text", class: "number", value: "30", "aria-label": "Minutes of training" });
  const codes = steps.map(() => html("code"));
  minutes.oninput = () => {
    const typed = Number(minutes.value.replace(",", "."));
    const length = typed >= 0.01 && typed <= 1e5 ? typed : 30;
    steps.forEach(({ command, timed }, i) => (codes[i].textContent = timed ? `${command} --minutes ${length}` : command));
  };
  minutes.oninput();
  minutes.onkeydown = (event) => event.key !== "Enter"; // which would close the dialog
  const items = steps.map((step, i) => {
    const copy = html("button", { type: "button", "aria-label": `Copy: ${step.text}` }, "Copy");
    copy.onclick = () => navigator.clipboard.writeText(codes[i].textContent).then(() => (copy.textContent = "Copied"));
    return html("li", {}, step.text, html("div", { class: "row" }, codes[i], copy));
  });
  const length = steps.some(({ timed }) => timed) ? [html("label", {}, "Train for", minutes, "minutes")] : [];
  ask({ title, content: [...(warning ? [html("p", { class: "note" }, warning)] : []), text, ...length, html("ol", {}, ...items)] });
}
