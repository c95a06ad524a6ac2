# Olaf's gamepad. The sticks, RB and X are as on BDX's pad; the rest is ours.
# Sticks: left_x, left_y, right_x, right_y, triggers, dpad_x, dpad_y. A leading minus reverses one.
# Buttons: a, b, x, y, back, guide, start, ls, rs, lb, rb, up, down, left, right.
format: 1

dead_zone: 0.1  # share of a stick's travel
stroll: 0.5     # share of full speed, while the walk button is not held

walking: {forward: left_y, left: triggers, turn: left_x}
standing: {lean: left_y, twist: left_x, roll: triggers}  # pulled back, lean crouches
head: {left: right_x, up: right_y, roll: dpad_x}

buttons:
  walk: rb      # tap to start or stop; hold for full speed
  cancel: x     # ends the clip
  estop: back
  power: start  # hold to rest, or to arm when off
  gait: rs      # the next gait that has a policy

clips:
  a: "yes"
  b: "no"
  y: wave
  lb: laugh
  up: surprised
  down: bow
  ls: sad
