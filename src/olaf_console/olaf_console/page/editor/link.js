// Requests to the server, one at a time and in order. A drag never builds up a backlog: of the
// waiting requests with one `key`, only the newest is sent.

const LOST = "The editor does not answer. Start olaf gait edit again, and your edits will be here.";

export async function post(action, body) {
  const headers = { "Content-Type": "application/json" };
  try {
    const response = await fetch(action, { method: "POST", headers, body: JSON.stringify(body) });
    return await response.json();
  } catch {
    return { error: LOST, lost: true };
  }
}

export class Link {
  #waiting = [];
  #busy = false;

  // `basis()` names the gait and the revision that the page shows, and `outlook()` what to preview.
  // `receive(reply, request)` takes each answer.
  constructor(basis, outlook, receive) {
    Object.assign(this, { basis, outlook, receive });
  }

  get idle() {
    return !this.#busy;
  }

  // Whether the page holds edits that the server has not seen.
  get ahead() {
    return this.#waiting.some(({ action }) => action === "edit");
  }

  send(action, body = {}, key = "") {
    const replaced = key && this.#waiting.at(-1)?.key === key ? this.#waiting.pop() : null;
    this.#waiting.push({ action, body, key, basis: replaced?.basis ?? this.basis(), since: performance.now() });
    if (!this.#busy) this.#work();
  }

  async #work() {
    this.#busy = true;
    try {
      while (this.#waiting.length) {
        const request = this.#waiting.shift();
        const reply = await post(request.action, { ...request.basis, ...this.outlook(), ...request.body });
        // What waits was built on what has been refused, or on another gait. Save as takes it along.
        const left = request.basis.gait && reply.gait !== request.basis.gait && !reply.saved;
        if (reply.error || left) this.#waiting = [];
        this.receive(reply, request);
        // It follows from this page's own change, but never from one that a view has revealed.
        if (!["view", "train"].includes(request.action)) for (const each of this.#waiting) each.basis = this.basis();
      }
    } finally {
      this.#busy = false;
    }
  }
}
