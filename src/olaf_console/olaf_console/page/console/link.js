// The socket to the console's node. Each message names the newest frame that this script has seen,
// by which the node tells a live page from one that hangs, and a fresh command from a late one.

import { description } from "../character.js";

const TIMEOUT = 500; // ms without a frame, after which the link is lost
const BEAT = 70; // ms, between two heartbeats
const RETRY = 1000; // ms

export class Link {
  state = null; // the frames so far, each on top of the last
  #socket; #sticks; #show;
  #received = -Infinity; #sent = -Infinity;

  // `sticks()` gives what each heartbeat carries. `show()` is called whenever there may be news.
  constructor(sticks, show) {
    [this.#sticks, this.#show] = [sticks, show];
    this.#connect();
    setInterval(() => {
      if (this.live) return;
      // Only by sending does a browser learn that the far end has given up on the socket.
      if (performance.now() - this.#sent > RETRY) this.send();
      show();
    }, 100);
  }

  get open() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  // Whether each end hears the other.
  get live() {
    return this.open && Boolean(this.state?.heard) && performance.now() - this.#received < TIMEOUT;
  }

  // A command counts from the user's `event`, which may have waited for a page that hung.
  send(command = {}, event = null) {
    if (!this.open) return;
    const waited = event ? Math.max(this.#received - event.timeStamp, 0) / 1000 : 0;
    this.#socket.send(JSON.stringify({ seen: (this.state?.time ?? -1) - waited, ...this.#sticks(), ...command }));
    this.#sent = performance.now();
  }

  #connect() {
    this.#socket = new WebSocket(document.baseURI.replace(/^http/, "ws"));
    this.#socket.onmessage = ({ data }) => {
      this.state = Object.assign(this.state ?? {}, JSON.parse(data));
      this.#received = performance.now();
      if (this.#received - this.#sent >= BEAT) this.send();
      this.#show();
    };
    this.#socket.onclose = () => this.#reconnect();
  }

  async #reconnect() {
    await new Promise((resolve) => setTimeout(resolve, RETRY));
    const answer = await fetch("character").catch(() => null);
    const text = answer?.ok && (await answer.text().catch(() => null));
    this.refused = answer?.status === 403; // he has been restarted, with a new secret
    if (!text) this.#reconnect();
    else if (text !== description) location.reload(); // another robot now has this address
    else this.#connect();
  }
}
