// Music and effects. Like his voice, they wait for a slow simulation, and skip to catch up.

import { $ } from "../dom.js";

const SLACK = 0.35; // s by which a sound may stray from the robot's time
const GLIDE = 0.04; // s, the time constant of a change of gain
const buffers = new Map(); // by name; null while one is being fetched
const players = new Map(); // by id
let context = null;

// A browser plays nothing before the user has touched the page.
for (const type of ["pointerup", "keydown"]) addEventListener(type, () => context?.resume());

function fetchBuffers(names, rate) {
  for (const name of buffers.keys()) if (!names.includes(name)) buffers.delete(name);
  for (const name of names.filter((each) => !buffers.has(each))) {
    buffers.set(name, null);
    fetch(`track/${name}`)
      .then(async (response) => response.ok && buffers.set(name, toBuffer(await response.arrayBuffer(), rate)))
      .catch(() => buffers.delete(name));
  }
}

function toBuffer(bytes, sampleRate) {
  const samples = new Int16Array(bytes);
  const buffer = new AudioBuffer({ length: samples.length, sampleRate });
  const channel = buffer.getChannelData(0);
  for (let i = 0; i < samples.length; i++) channel[i] = samples[i] / 32768;
  return buffer;
}

class Player {
  constructor({ audio, loop, gain, position }) {
    Object.assign(this, { buffer: buffers.get(audio), loop, source: null });
    this.output = new GainNode(context, { gain });
    this.output.connect(context.destination);
    this.offset = position < SLACK / 2 ? 0 : position; // an effect's first moment matters most
  }

  get heard() {
    return this.offset + (this.source ? context.currentTime - this.since : 0);
  }

  follow({ position, gain }) {
    this.output.gain.setTargetAtTime(gain, context.currentTime, GLIDE);
    if (this.heard < position - SLACK) this.play(position);
    else if (this.heard > position + SLACK) this.pause();
    else if (!this.source && this.heard <= position) this.play(this.heard);
  }

  play(offset) {
    this.pause();
    Object.assign(this, { offset, since: context.currentTime });
    this.source = new AudioBufferSourceNode(context, { buffer: this.buffer, loop: this.loop });
    this.source.connect(this.output);
    this.source.start(0, this.loop ? offset % this.buffer.duration : offset);
  }

  pause() {
    this.offset = this.heard;
    this.source?.stop();
    this.source = null;
  }

  end() {
    if (!this.loop && this.buffer.duration - this.heard < SLACK) return; // it is nearly over
    this.output.gain.setTargetAtTime(0, context.currentTime, GLIDE);
    this.source?.stop(context.currentTime + 5 * GLIDE);
  }
}

export function playTracks({ tracks }, live) {
  const listening = live && $("listen").checked;
  if (listening && tracks.audio.length) {
    context ??= new AudioContext();
    fetchBuffers(tracks.audio, tracks.rate);
  }
  const audible = listening && context?.state === "running";
  const playing = audible ? tracks.playing.filter(({ audio }) => buffers.get(audio)) : [];
  for (const [id, player] of players) {
    if (playing.some((track) => track.id === id)) continue;
    player.end();
    players.delete(id);
  }
  for (const track of playing) {
    if (!players.has(track.id)) players.set(track.id, new Player(track));
    players.get(track.id).follow(track);
  }
}
