format: 1
description: Sadly, gloomily, miserably, glumly, dejectedly, wearily, with a heavy heart
tempo: 0.75
exaggeration: 0.7
follow_through: 0.15
roles: true
posture: {torso_pitch: 0.06, torso_height: -0.012, neck_pitch: 0.3, left_arm_pitch: -0.25,
          right_arm_pitch: -0.25, left_arm_swing: 0.2, right_arm_swing: 0.2, eyelid: 0.5,
          eye_pitch: 0.12, eyebrow: -0.06, jaw: -0.04}
