format: 1
description: Rises on tiptoe to peek over something, to one side and the other
sounds:
  - {at: 2.7, sound: gasp}
steps:
  - {foot: left, at: 0.3, until: 0.65, to: [0.1, 0]}
  - {foot: left, at: 4.1, until: 4.45, to: [0, 0]}
channels:
  left_foot_pitch: &heels [[1.0, 0], [1.7, 0.38], [3.1, 0.38], [3.7, 0]]
  right_foot_pitch: *heels
  pelvis_height: [[0.2, 0], [0.9, -0.025], [1.7, 0.03], [3.1, 0.03], [3.8, -0.015], [4.5, 0]]
  pelvis_pitch: [[0.2, 0], [0.9, 0.08], [1.7, 0.03], [3.1, 0.03], [3.8, 0]]
  neck_pitch: [[0, 0], [0.7, 0.1], [1.5, -0.3], [3.0, -0.3], [3.8, 0]]
  neck_yaw: [[1.3, 0], [1.9, 0.3], [2.7, -0.3], [3.5, 0]]
  left_eye_yaw: &eyes [[1.3, 0], [1.6, 0.35], [2.2, 0.3], [2.5, -0.35], [3.1, -0.3], [3.6, 0]]
  right_eye_yaw: *eyes
  eye_pitch: [[1.0, 0], [1.7, 0.25], [3.1, 0.25], [3.7, 0]]
  left_arm_pitch: &out [[0, 0], [0.9, -0.4], [1.7, 0.35], [3.1, 0.45], [3.8, -0.3], [4.6, 0]]
  right_arm_pitch: *out
  left_arm_swing: &ledge [[0, 0], [0.9, 0.2], [1.7, 0.7], [3.1, 0.7], [4.6, 0]]
  right_arm_swing: *ledge
  eyebrow: [[0, 0], [1.5, 0.22], [2.8, 0.3], [3.8, 0.2], [4.6, 0]]
  eyelid: [[0, 0], [0.8, 0.4], [1.6, -0.15], [2.8, -0.28], [4.6, 0]]
