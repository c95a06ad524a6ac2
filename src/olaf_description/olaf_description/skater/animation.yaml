# The roles of Olaf's face, and how he idles. Every value is ours.
format: 1

eyes:
  joints: [left_eye_yaw, right_eye_yaw, eye_pitch]
  saccade: 0.09
  every: [0.6, 2.5]
lids:
  closed: {eyelid: 1.4}
  every: [2.0, 6.0]
jaw: {joint: jaw, open: 0.45}

background:  # two breaths, the second a little deeper
  channels:
    torso_height: [[0, 0], [2.0, -0.003], [3.8, 0], [6.0, -0.004], [8, 0]]
    neck_pitch: [[0, 0], [2.2, 0.015], [4.0, -0.01], [6.2, 0.02], [8, 0]]
    neck_roll: [[0, 0], [2.6, 0.02], [5.8, -0.02], [8, 0]]
    left_arm_pitch: [[0, 0], [2.1, -0.06], [3.9, 0.01], [6.1, -0.08], [8, 0]]
    right_arm_pitch: [[0, 0], [2.2, -0.06], [4.0, 0.01], [6.2, -0.08], [8, 0]]
    eyebrow: [[0, 0], [2.0, -0.01], [3.8, 0.03], [6.0, -0.01], [8, 0]]
