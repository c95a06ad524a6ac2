// Plays the cycle that the server last sent, or a take in physics. A frame is one tick of the
// robot's control loop.

import { character } from "../character.js";
import { $, onSpace, write } from "../dom.js";
import { toPhase, toSeconds } from "./timing.js";

export class Player {
  phase = 0;
  playing = false;
  path = [0, 0, 0]; // how far he has come: x, y and heading
  take = null;
  #walk = null; #times; #redraw; #intoTake = 0;

  constructor(redraw) {
    this.#redraw = redraw;
    $("play").onclick = () => this.#play(!this.playing);
    $("back").onclick = () => this.step(-1);
    $("forth").onclick = () => this.step(1);
    $("scrub").oninput = () => {
      if (!this.take) return this.seek(toPhase($("scrub").value * this.#length, this.#times));
      this.#advance($("scrub").value * this.#length - this.#time);
      this.#play(false);
    };
    $("scrub").onpointerup = () => $("scrub").blur();
    onSpace($("play").onclick);
    this.playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  }

  get #time() {
    return this.take ? this.#intoTake : toSeconds(this.phase, this.#times);
  }

  get #length() {
    return this.take ? this.take.poses.length * character.tick : this.#walk.cycle;
  }

  // The share of the take that has been played. Its last frame does not blend into its first.
  get progress() {
    return Math.min(this.#intoTake, this.#length - character.tick) / this.#length;
  }

  get #frames() {
    return Math.ceil(this.#length / character.tick - 1e-6);
  }

  show(walk) {
    let time = 0;
    [this.#walk, this.#times] = [walk, walk.durations.map((each) => (time += each))];
    this.#play(this.playing);
  }

  // Play a take from its start, or with null go back to the cycle.
  replay(take) {
    [this.take, this.#intoTake] = [take, 0];
    $("physics").setAttribute("aria-pressed", Boolean(take));
    this.#play(this.playing || Boolean(take));
  }

  seek(phase) {
    this.replay(null);
    this.#advance(toSeconds(phase, this.#times) - this.#time);
    this.phase = phase;
    this.#play(false);
  }

  // To the next whole frame in that direction, and round the cycle.
  step(direction) {
    const now = this.#time / character.tick;
    const frame = direction > 0 ? Math.floor(now + 1e-6) + 1 : Math.ceil(now - 1e-6) - 1;
    const cycle = this.#length;
    const time = frame >= this.#frames ? cycle : frame < 0 ? (this.#frames - 1) * character.tick - cycle : frame * character.tick;
    this.#advance(time - this.#time);
    this.#play(false);
  }

  // Before each picture, with the seconds since the last.
  tick(seconds) {
    if (!this.playing) return;
    this.#advance(Math.min(seconds, 0.25) * $("pace").value);
    this.#play(true);
  }

  #advance(seconds) {
    if (this.take) {
      this.#intoTake = (this.#intoTake + seconds + 1e-9 + this.#length) % this.#length;
      this.phase = this.take.phases[Math.floor(this.#intoTake / character.tick)] ?? 0;
      return;
    }
    const { cycle, velocity } = this.#walk;
    this.phase = toPhase((((this.#time + seconds + 1e-9) % cycle) + cycle) % cycle, this.#times) % 1;
    const [forward, left, turn] = velocity.map((speed) => speed * seconds);
    const [x, y, heading] = this.path, [cos, sin] = [Math.cos(heading + turn / 2), Math.sin(heading + turn / 2)];
    this.path = [x + forward * cos - left * sin, y + forward * sin + left * cos, heading + turn];
  }

  #play(on) {
    this.playing = on;
    write($("play"), on ? "Pause" : "Play");
    write($("frame"), `Frame ${Math.floor(this.#time / character.tick + 1e-6) + 1} of ${this.#frames}`);
    $("scrub").value = this.#time / this.#length;
    this.#redraw();
  }
}
