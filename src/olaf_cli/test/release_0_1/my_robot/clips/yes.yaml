format: 1
description: Two eager nods
sounds:
  - {at: 0.45, sound: uh_huh}
mask: {eye_pitch: 0.5}  # half of any gaze target is kept
channels:
  neck_pitch: [[0, 0], [0.2, -0.4], [0.45, 0.55], [0.6, 0.5], [0.82, -0.4], [0.98, -0.35],
               [1.2, 0.5], [1.35, 0.4], [1.6, -0.2], [2.1, 0]]
  torso_pitch: [[0, 0], [0.55, 0.05], [0.9, 0], [1.25, 0.05], [1.8, 0]]
  eye_pitch: [[0, 0], [0.35, 0.15], [0.75, -0.4], [1.1, 0.15], [1.45, -0.4], [2.0, 0]]
  eyebrow: [[0, 0], [0.2, 0.25], [1.5, 0.18], [2.1, 0]]
  left_arm_pitch: &bounce [[0, 0], [0.35, 0.25], [0.75, -0.2], [1.1, 0.22], [1.45, -0.18], [2.1, 0]]
  right_arm_pitch: *bounce
