format: 1
description: Twirls once all the way round, with his arms out and his face to the sky
sounds:
  - {at: 1.0, sound: giggle}
steps:
  - {foot: left, at: 0.50, until: 0.75, turn: 0.698}
  - {foot: right, at: 0.81, until: 1.06, turn: 0.698}
  - {foot: left, at: 1.12, until: 1.37, turn: 1.396}
  - {foot: right, at: 1.43, until: 1.68, turn: 1.396}
  - {foot: left, at: 1.74, until: 1.99, turn: 2.094}
  - {foot: right, at: 2.05, until: 2.30, turn: 2.094}
  - {foot: left, at: 2.36, until: 2.61, turn: 2.793}
  - {foot: right, at: 2.67, until: 2.92, turn: 2.793}
  - {foot: left, at: 2.98, until: 3.23, turn: 3.491}
  - {foot: right, at: 3.29, until: 3.54, turn: 3.491}
  - {foot: left, at: 3.60, until: 3.85, turn: 4.189}
  - {foot: right, at: 3.91, until: 4.16, turn: 4.189}
  - {foot: left, at: 4.22, until: 4.47, turn: 4.887}
  - {foot: right, at: 4.53, until: 4.78, turn: 4.887}
  - {foot: left, at: 4.84, until: 5.09, turn: 5.585}
  - {foot: right, at: 5.15, until: 5.40, turn: 5.585}
  - {foot: left, at: 5.46, until: 5.71, turn: 6.283}
  - {foot: right, at: 5.77, until: 6.02, turn: 6.283}
channels:
  pelvis_yaw: [[0, 0], [0.4, -0.18], [1.2, 0.08], [5.6, 0.08], [6.25, 0.16], [6.9, 0]]
  pelvis_pitch: [[0, 0], [0.4, 0.06], [1.2, -0.06], [5.6, -0.06], [6.3, 0.05], [6.9, 0]]
  neck_yaw: [[0, 0], [0.3, -0.25], [0.9, 0.55], [5.0, 0.55], [5.9, -0.1], [6.6, 0]]
  neck_pitch: [[0, 0], [1.0, -0.35], [5.2, -0.35], [6.0, 0]]
  neck_roll: [[5.8, 0], [6.2, 0.2], [6.6, -0.15], [7.0, 0]]
  left_arm_pitch: [[0, 0], [0.4, -0.3], [1.2, 0.75], [3.3, 0.95], [5.6, 0.7], [6.4, -0.2], [7.0, 0]]
  right_arm_pitch: [[0, 0], [0.4, -0.3], [1.2, 0.35], [3.3, 0.15], [5.6, 0.4], [6.4, -0.2], [7.0, 0]]
  left_arm_swing: [[0, 0], [0.4, 0.8], [1.2, 0.3], [5.6, 0.3], [6.3, -0.5], [7.0, 0]]
  right_arm_swing: [[0, 0], [0.4, -0.4], [1.2, -0.3], [5.6, -0.3], [6.3, 0.7], [7.0, 0]]
  eyelid: [[0, 0], [0.8, 0], [1.3, 1.3], [4.8, 1.3], [5.4, -0.15], [7.0, 0]]
  eyebrow: [[0, 0], [0.8, 0.25], [6.2, 0.25], [7.0, 0]]
