# Olaf's show-function mechanisms. Their kinds are the paper's; every number is ours.
# Geometry is given as assembled with all angles at zero. After a change, run `olaf show fit`.
format: 1

four_bars:  # m, in the linkage's plane, with the joint's hinge at the origin
  eye_pitch: {pivot: [-0.05, 0], crank: [-0.051, 0.014], rocker: [0, 0.015]}
  eyelid: {pivot: [-0.055, 0], crank: [-0.047, 0.0135], rocker: [0.008, 0.015]}

five_bars:  # directions of the hinges from the shoulder, which swings about z and pitches about x
  left_arm_pitch: &arm
    swing: left_arm_swing
    motor: [0.98, 0.15, 0.12]
    crank: [-0.09, 0.91, -0.4]
    rocker: [0.07, -0.38, -0.92]
  right_arm_pitch: {<<: *arm, swing: right_arm_swing}

jaw:
  joint: jaw
  # The upper lip lifts by about a third of what the jaw drops.
  upper: {pivot: [0, 0.05], crank: [-0.045, 0.03], rocker: [0.014, 0.004]}
  # For the simulator: rad between the lips, and N·m that close them. The cloth takes up its slack,
  # a fold at the corners of the mouth gives way, and then the weave stiffens.
  fabric: [[-0.1, 0.06], [0.08, 0.14], [0.28, 0.36], [0.4, 0.33], [0.62, 0.48], [0.85, 0.8]]
