// Requests to the server, one at a time and in order. A drag never builds up a backlog: of the
// waiting requests with one `key`, only the newest is sent.

const LOST = "The editor does not answer. Start `olaf gait edit` again; edits that it had are kept.";

export async function post(action, body) {
  const headers = { "Content-Type": "application/json" };
  try {
    const response = await fetch(action, { method: "POST", headers, body: JSON.stringify(body) });
    return await response.json();
  } catch {
    return { error: LOST };
  }
}

export class Link {
  #waiting = [];
  #busy = false;

  // `context()` gives what every request carries, and `receive(reply, request)` takes each answer.
  constructor(context, receive) {
    this.context = context;
    this.receive = receive;
  }

  get idle() {
    return !this.#busy;
  }

  // Whether the page holds edits that the server has not seen.
  get ahead() {
    return this.#waiting.some(({ action }) => action === "edit");
  }

  send(action, body = {}, key = "") {
    if (key && this.#waiting.at(-1)?.key === key) this.#waiting.pop();
    this.#waiting.push({ action, body, key, since: performance.now() });
    if (!this.#busy) this.#work();
  }

  async #work() {
    this.#busy = true;
    try {
      while (this.#waiting.length) {
        const { action, body, since } = this.#waiting.shift();
        const reply = await post(action, { ...this.context(), ...body });
        if (reply.error) this.#waiting = []; // they were built on what has been refused
        this.receive(reply, { action, body, since });
      }
    } finally {
      this.#busy = false;
    }
  }
}
