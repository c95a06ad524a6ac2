format: 1
description: Shyly, timidly, bashfully, nervously, hesitantly, sheepishly, coyly
tempo: 0.9
exaggeration: 0.6
anticipation: 0.3
roles: true
# His head is down and turned away, his eyes peek back up, and his hands are together.
posture: {torso_yaw: -0.08, torso_height: -0.008, neck_pitch: 0.2, neck_yaw: -0.3, neck_roll: 0.14,
          left_eye_yaw: 0.3, right_eye_yaw: 0.3, eye_pitch: -0.2, eyelid: 0.2, eyebrow: 0.12,
          left_arm_swing: 0.6, right_arm_swing: 0.6, left_arm_pitch: -0.15, right_arm_pitch: -0.15}
