format: 1
description: Hops for joy, with both feet off the floor
sounds:
  - {at: 0.6, sound: giggle}
steps:
  - {foot: both, at: 0.7, until: 0.85}
channels:
  neck_pitch: [[0, 0], [0.3, 0.15], [0.7, -0.25], [1.2, -0.1], [1.8, 0]]
  left_arm_pitch: &up [[0, 0], [0.45, -0.5], [0.85, 1.2], [1.3, -0.2], [1.8, 0]]
  right_arm_pitch: *up
  eyebrow: [[0, 0], [0.4, -0.1], [0.75, 0.3], [1.4, 0.25], [1.8, 0]]
  eyelid: [[0, 0], [0.45, 0.9], [0.75, -0.25], [1.8, 0]]
