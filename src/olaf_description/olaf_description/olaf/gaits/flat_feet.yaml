# The heel-to-toe walk without its roll, for comparison. Every value is ours.
# A cycle begins as the right foot lands, and the left foot swings first.
format: 1
samples:
  in_place: &in_place
    velocity: [0, 0, 0]
    events: {left_off: 0.06, left_on: 0.30, right_off: 0.36, right_on: 0.60}
    stance_width: 0.17
    swing_height: [0.02, 0.03, 0.016]
    pelvis_height: [-0.002, 0.002, -0.002, 0.002]
    pelvis_roll: [0, 0.025, 0, -0.025]
    neck: {neck_roll: [0, -0.025, 0, 0.025]}
    # Each arm swings with the opposite leg, a little late. He stands in these curves' mean pose.
    show:
      left_arm_swing: [0.28, 0.16, -0.04, 0.08]
      right_arm_swing: [-0.04, 0.08, 0.28, 0.16]
      left_arm_pitch: [-0.52]
      right_arm_pitch: [-0.52]
  slow_forward: &forward
    <<: *in_place
    velocity: [0.2, 0, 0]
    events: {left_off: 0.06, left_on: 0.295, right_off: 0.355, right_on: 0.59}
    swing_height: [0.02, 0.032, 0.016]
    pelvis_height: [-0.003, 0.002, -0.003, 0.002]
    pelvis_pitch: [0.015]
    show:
      left_arm_swing: [0.52, 0.22, -0.28, 0.02]
      right_arm_swing: [-0.28, 0.02, 0.52, 0.22]
      left_arm_pitch: [-0.36, -0.48, -0.44, -0.5]
      right_arm_pitch: [-0.44, -0.5, -0.36, -0.48]
      eyebrow: [0.04]
  fast_forward:
    <<: *forward
    velocity: [0.4, 0, 0]
    events: {left_off: 0.055, left_on: 0.28, right_off: 0.335, right_on: 0.56}
    pelvis_height: [-0.008, -0.001, -0.008, -0.001]
    pelvis_pitch: [0.03]
    show:
      left_arm_swing: [0.65, 0.28, -0.35, 0.02]
      right_arm_swing: [-0.35, 0.02, 0.65, 0.28]
      left_arm_pitch: [-0.24, -0.42, -0.36, -0.46]
      right_arm_pitch: [-0.36, -0.46, -0.24, -0.42]
      eyebrow: [0.08]
  slow_back: &back
    <<: *in_place
    velocity: [-0.1, 0, 0]
    show:
      left_arm_swing: [-0.17, 0, 0.27, 0.11]
      right_arm_swing: [0.27, 0.11, -0.17, 0]
      left_arm_pitch: [-0.42]
      right_arm_pitch: [-0.42]
  fast_back:
    <<: *back
    velocity: [-0.2, 0, 0]
  strafe_left: &strafe
    <<: *in_place
    velocity: [0, 0.15, 0]
    events: {left_off: 0.06, left_on: 0.29, right_off: 0.35, right_on: 0.58}
    stance_width: 0.18
    pelvis_height: [-0.005, -0.001, -0.005, -0.001]
  strafe_right:
    <<: *strafe
    velocity: [0, -0.15, 0]
  turn_left: &turn
    <<: *in_place
    velocity: [0, 0, 0.8]
    splay: 0.03
  turn_right:
    <<: *turn
    velocity: [0, 0, -0.8]
