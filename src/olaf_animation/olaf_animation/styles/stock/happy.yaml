format: 1
description: Happily, cheerfully, joyfully, excitedly, eagerly, enthusiastically, with a big smile
tempo: 1.12
exaggeration: 1.1
anticipation: 0.2
follow_through: 0.3
roles: true
posture: {torso_pitch: -0.03, neck_pitch: -0.14, left_arm_pitch: 0.15, right_arm_pitch: 0.15,
          eyebrow: 0.1, eyelid: -0.1, jaw: 0.08}
