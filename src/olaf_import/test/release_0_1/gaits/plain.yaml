# A plain walk, scaled to the robot by `olaf import`.
format: 1
samples:
  in_place:
    velocity: [0.0, 0.0, 0.0]
    events: {left_off: 0.05, left_on: 0.251, right_off: 0.301, right_on: 0.501}
    stance_width: 0.1
    toe_off: 0.038
    heel_strike: 0.029
    swing_height: [0.0124, 0.0217, 0.0114]
    pelvis_height: [-0.0014, 0.0014, -0.0014, 0.0014]
    pelvis_roll: [0.0, 0.039, 0.0, -0.039]
    pelvis_pitch: [0.0]
  forward:
    velocity: [0.33, 0.0, 0.0]
    events: {left_off: 0.048, left_on: 0.238, right_off: 0.286, right_on: 0.476}
    stance_width: 0.1
    toe_off: 0.19
    heel_strike: 0.152
    swing_height: [0.0124, 0.0217, 0.0114]
    pelvis_height: [-0.0046, -0.0017, -0.0046, -0.0017]
    pelvis_roll: [0.0, 0.039, 0.0, -0.039]
    pelvis_pitch: [0.0]
  back:
    velocity: [-0.2, 0.0, 0.0]
    events: {left_off: 0.05, left_on: 0.251, right_off: 0.301, right_on: 0.501}
    stance_width: 0.1
    toe_off: -0.048
    heel_strike: -0.076
    swing_height: [0.0124, 0.0217, 0.0114]
    pelvis_height: [-0.0025, 0.0004, -0.0025, 0.0004]
    pelvis_roll: [0.0, 0.039, 0.0, -0.039]
    pelvis_pitch: [0.0]
  strafe_left:
    velocity: [0.0, 0.1, 0.0]
    events: {left_off: 0.049, left_on: 0.243, right_off: 0.292, right_on: 0.486}
    stance_width: 0.1
    toe_off: 0.038
    heel_strike: 0.029
    swing_height: [0.0124, 0.0217, 0.0114]
    pelvis_height: [-0.0035, -0.0006, -0.0035, -0.0006]
    pelvis_roll: [0.0, 0.039, 0.0, -0.039]
    pelvis_pitch: [0.0]
  strafe_right:
    velocity: [0.0, -0.1, 0.0]
    events: {left_off: 0.049, left_on: 0.243, right_off: 0.292, right_on: 0.486}
    stance_width: 0.1
    toe_off: 0.038
    heel_strike: 0.029
    swing_height: [0.0124, 0.0217, 0.0114]
    pelvis_height: [-0.0035, -0.0006, -0.0035, -0.0006]
    pelvis_roll: [0.0, 0.039, 0.0, -0.039]
    pelvis_pitch: [0.0]
  turn_left:
    velocity: [0.0, 0.0, 1.1]
    events: {left_off: 0.05, left_on: 0.251, right_off: 0.301, right_on: 0.501}
    stance_width: 0.1
    toe_off: 0.038
    heel_strike: 0.029
    swing_height: [0.0124, 0.0217, 0.0114]
    pelvis_height: [-0.0014, 0.0014, -0.0014, 0.0014]
    pelvis_roll: [0.0, 0.039, 0.0, -0.039]
    pelvis_pitch: [0.0]
  turn_right:
    velocity: [0.0, 0.0, -1.1]
    events: {left_off: 0.05, left_on: 0.251, right_off: 0.301, right_on: 0.501}
    stance_width: 0.1
    toe_off: 0.038
    heel_strike: 0.029
    swing_height: [0.0124, 0.0217, 0.0114]
    pelvis_height: [-0.0014, 0.0014, -0.0014, 0.0014]
    pelvis_roll: [0.0, 0.039, 0.0, -0.039]
    pelvis_pitch: [0.0]
