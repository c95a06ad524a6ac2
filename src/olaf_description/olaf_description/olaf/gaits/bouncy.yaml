# Olaf bounces: toes out and chin up, he sinks into each landing, springs up over the foot and
# wags his head. Every value is ours.
format: 1
samples:
  in_place: &in_place
    velocity: [0, 0, 0]
    events: {left_off: 0.09, left_on: 0.39, right_off: 0.48, right_on: 0.78}
    stance_width: 0.16
    splay: 0.2
    toe_off: 0.14
    heel_strike: 0.08
    swing_height: [0.036, 0.05, 0.032]
    pelvis_height: [-0.022, -0.014, 0.009, 0.002, -0.022, -0.014, 0.009, 0.002]
    # Away from the standing foot: at the top of the bounce he is light, and would tip outwards.
    pelvis_roll: [0, -0.04, 0, 0.04]
    # His head nods after each landing, which adds to the bounce and costs the knees nothing.
    neck:
      neck_pitch: [-0.15, -0.25, -0.15, -0.05, -0.15, -0.25, -0.15, -0.05]
      neck_roll: [0, -0.1, 0, 0.1]
    # His arms follow the bounce late: they fly up as he drops, and trail as he springs.
    show:
      left_arm_swing: [0.3, 0.15, -0.1, 0.05]
      right_arm_swing: [-0.1, 0.05, 0.3, 0.15]
      left_arm_pitch: [-0.32, -0.58, -0.32, -0.58]
      right_arm_pitch: [-0.32, -0.58, -0.32, -0.58]
      eyebrow: [0.18, 0.06, 0.18, 0.06]
      jaw: [0.04, 0.14, 0.04, 0.14]
  slow_forward: &forward
    <<: *in_place
    velocity: [0.2, 0, 0]
    toe_off: 0.28
    heel_strike: 0.26
    pelvis_pitch: [0.02]
    show:
      left_arm_swing: [0.75, 0.3, -0.45, 0]
      right_arm_swing: [-0.45, 0, 0.75, 0.3]
      left_arm_pitch: [0.2, -0.45, -0.05, -0.45]
      right_arm_pitch: [-0.05, -0.45, 0.2, -0.45]
      eyebrow: [0.18, 0.06, 0.18, 0.06]
      jaw: [0.04, 0.14, 0.04, 0.14]
  fast_forward:
    <<: *forward
    velocity: [0.4, 0, 0]
    events: {left_off: 0.07, left_on: 0.35, right_off: 0.42, right_on: 0.7}
    toe_off: 0.34
    heel_strike: 0.28
    pelvis_height: &lower [-0.023, -0.017, 0.001, -0.003, -0.023, -0.017, 0.001, -0.003]
  back:
    <<: *in_place
    velocity: [-0.2, 0, 0]
    toe_off: -0.08
    heel_strike: -0.12
    pelvis_height: *lower
    neck: &calmer {neck_pitch: [-0.12, -0.18, -0.12, -0.18], neck_roll: [0, -0.1, 0, 0.1]}
    show:
      left_arm_swing: [-0.2, 0.03, 0.4, 0.18]
      right_arm_swing: [0.4, 0.18, -0.2, 0.03]
      left_arm_pitch: [-0.32, -0.58, -0.32, -0.58]
      right_arm_pitch: [-0.32, -0.58, -0.32, -0.58]
      eyebrow: [0.18, 0.06, 0.18, 0.06]
      jaw: [0.04, 0.14, 0.04, 0.14]
  strafe_left: &strafe
    <<: *in_place
    velocity: [0, 0.15, 0]
    events: {left_off: 0.06, left_on: 0.33, right_off: 0.39, right_on: 0.66}
    splay: 0.08
    neck: *calmer
    swing_height: [0.028, 0.038, 0.024]
    pelvis_height: [-0.015, -0.012, -0.002, -0.004, -0.015, -0.012, -0.002, -0.004]
  strafe_right:
    <<: *strafe
    velocity: [0, -0.15, 0]
  turn_left: &turn
    <<: *in_place
    velocity: [0, 0, 0.8]
    splay: 0.12
    pelvis_height: *lower
  turn_right:
    <<: *turn
    velocity: [0, 0, -0.8]
