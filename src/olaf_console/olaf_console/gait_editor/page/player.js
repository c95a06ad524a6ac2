// Plays the cycle that the server last sent, at the display's own rate.

import { $ } from "./dom.js";

// `draw(frame, share, path)` gets the moment as a frame of the walk and a share towards the next.
export function player(draw) {
  let walk = null, phase = 0, playing = false, last = null, requested = false;
  const path = [0, 0, 0];
  const timeOf = (frame) => walk.time[frame] ?? walk.cycle;

  function now() {
    const place = phase * walk.time.length, frame = Math.floor(place);
    return timeOf(frame) + (place - frame) * (timeOf(frame + 1) - timeOf(frame));
  }

  function advance(seconds) {
    const time = (((now() + seconds) % walk.cycle) + walk.cycle) % walk.cycle;
    const frame = walk.time.findLastIndex((each) => each <= time);
    phase = ((frame + (time - timeOf(frame)) / (timeOf(frame + 1) - timeOf(frame))) / walk.time.length) % 1;
    const [forward, left, turn] = walk.velocity.map((speed) => speed * seconds);
    const heading = path[2] + turn / 2;
    path[0] += forward * Math.cos(heading) - left * Math.sin(heading);
    path[1] += forward * Math.sin(heading) + left * Math.cos(heading);
    path[2] += turn;
  }

  function tick(stamp) {
    requested = false;
    if (playing && last !== null) advance((Math.min(stamp - last, 250) / 1000) * Number($("pace").value));
    last = playing ? stamp : null;
    $("scrub").value = now() / walk.cycle;
    const place = phase * walk.time.length;
    draw(Math.floor(place), place % 1, path);
    if (playing) redraw();
  }

  function redraw() {
    if (walk && !requested) requestAnimationFrame(tick);
    requested ||= walk !== null;
  }

  function play(on) {
    playing = on;
    $("play").textContent = on ? "Pause" : "Play";
    redraw();
  }

  $("play").onclick = () => play(!playing);
  $("scrub").oninput = () => {
    advance(Number($("scrub").value) * walk.cycle - now());
    play(false);
  };
  play(!matchMedia("(prefers-reduced-motion: reduce)").matches);

  return {
    redraw,
    show(preview) {
      walk = preview;
      redraw();
    },
    stopAt(frame) {
      phase = (frame + 1e-6) / walk.time.length;
      play(false);
    },
  };
}
