// The emergency stop. It imports nothing, so it works while the rest of the page is still loading,
// or has failed to.

const button = document.getElementById("estop");

// The rest of the page replaces these. `send(event)` says whether a live link has taken it.
export const carrier = {
  send: () => false,
  failed: (text) => (document.getElementById("detail").textContent = text),
};

// A socket that is closed, or dead without knowing it, is passed by with a request of its own.
export async function emergencyStop(event = null) {
  if (carrier.send(event)) return;
  const answer = await fetch("estop", { method: "POST", keepalive: true }).catch(() => null);
  if (!answer?.ok) carrier.failed("Emergency stop did not reach him.");
}

// On the way down, since a press that slides off the button, or lasts, makes no click.
button.onpointerdown = (event) => event.button || emergencyStop(event);
button.addEventListener("click", (event) => event.detail || emergencyStop(event)); // by Enter
addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && emergencyStop(event), { capture: true });
