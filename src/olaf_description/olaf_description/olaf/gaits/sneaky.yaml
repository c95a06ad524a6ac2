# Olaf sneaks: crouched and leaning in, with slow high steps that land on the toe, and a look to
# either side. Every value is ours.
format: 1
samples:
  in_place: &in_place
    velocity: [0, 0, 0]
    events: {left_off: 0.1, left_on: 0.44, right_off: 0.54, right_on: 0.88}
    stance_width: 0.16
    heel_strike: -0.14
    toe_off: 0.12
    swing_height: [0.034, 0.046, 0.022]
    pelvis_height: [-0.022, -0.016, -0.022, -0.016]
    pelvis_pitch: [0.17]
    pelvis_yaw: [0.08, 0, -0.08, 0]
    neck: {neck_yaw: [0.06, 0.24, -0.06, -0.24], neck_pitch: [-0.03]}
    # His hands paw the air in front of him, and his narrowed eyes go ahead of his head.
    show:
      left_arm_swing: [1.11, 0.99, 0.79, 0.91]
      right_arm_swing: [0.79, 0.91, 1.11, 0.99]
      left_arm_pitch: [0.22, 0.32, -0.04, -0.14]
      right_arm_pitch: [-0.04, -0.14, 0.22, 0.32]
      left_eye_yaw: [0.28, 0.1, -0.28, -0.1]
      right_eye_yaw: [0.28, 0.1, -0.28, -0.1]
      eyelid: [0.45]
      eyebrow: [-0.12]
  slow_forward: &forward
    <<: *in_place
    velocity: [0.2, 0, 0]
    events: {left_off: 0.09, left_on: 0.42, right_off: 0.51, right_on: 0.84}
    heel_strike: -0.18
    toe_off: 0.2
  fast_forward:
    <<: *forward
    velocity: [0.4, 0, 0]
    events: {left_off: 0.07, left_on: 0.36, right_off: 0.43, right_on: 0.72}
    heel_strike: -0.1
    toe_off: 0.28
    swing_height: [0.03, 0.04, 0.02]
  back:
    <<: *in_place
    velocity: [-0.2, 0, 0]
    events: {left_off: 0.08, left_on: 0.39, right_off: 0.47, right_on: 0.78}
    toe_off: 0
  strafe_left: &strafe
    <<: *in_place
    velocity: [0, 0.15, 0]
    events: {left_off: 0.08, left_on: 0.37, right_off: 0.45, right_on: 0.74}
    stance_width: 0.18
    swing_height: [0.03, 0.04, 0.02]
  strafe_right:
    <<: *strafe
    velocity: [0, -0.15, 0]
  turn_left: &turn
    <<: *in_place
    velocity: [0, 0, 0.8]
    events: {left_off: 0.08, left_on: 0.38, right_off: 0.46, right_on: 0.76}
    splay: 0.03
  turn_right:
    <<: *turn
    velocity: [0, 0, -0.8]
