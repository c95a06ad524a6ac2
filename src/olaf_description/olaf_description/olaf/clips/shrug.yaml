format: 1
description: Looks away, lifts both arms and lets them drop
channels:
  left_arm_pitch: &lift [[0, 0], [0.25, -0.25], [0.7, 0.7], [0.9, 0.58], [1.4, 0.62],
                         [1.75, -0.35, in], [2.4, 0]]
  right_arm_pitch: *lift
  left_arm_swing: &open [[0, 0], [0.25, 0.6], [0.8, 0.3], [1.4, 0.25], [2.4, 0]]
  right_arm_swing: *open
  torso_height: [[0, 0], [0.15, -0.02], [0.5, 0], [1.25, 0], [1.55, -0.022], [2.2, 0]]
  neck_roll: [[0, 0], [0.45, 0.28], [1.3, 0.28], [1.9, 0]]
  neck_pitch: [[0, 0], [0.45, -0.12], [1.25, -0.12], [1.6, 0.15], [2.2, 0]]
  left_eye_yaw: &aside [[0, 0], [0.2, 0], [0.36, 0.42, out], [1.1, 0.42], [1.26, 0, out]]
  right_eye_yaw: *aside
  eye_pitch: [[0, 0], [0.2, 0], [0.36, -0.25, out], [1.1, -0.25], [1.26, 0, out]]
  eyelid: [[0, 0], [1.1, 0], [1.5, 0.6], [2.0, 0.5], [2.4, 0]]
  eyebrow: [[0, 0], [0.6, 0.3], [1.4, 0.3], [1.8, -0.05], [2.4, 0]]
