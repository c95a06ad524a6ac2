format: 1
description: Two eager nods
sounds:
  - {at: 0.35, sound: uh_huh}
channels:
  neck_pitch: [[0, 0], [0.2, -0.3], [0.5, 0.55], [0.85, -0.4], [1.2, 0.5], [1.55, -0.15], [1.9, 0]]
  eyebrow: [[0, 0], [0.2, 0.22], [1.4, 0.15], [1.9, 0]]
