# Written by `olaf calibrate`. In rad: `reference` is the reference pose,
# and `angle` what the actuator's output shaft read there.
format: 1
joints:
  left_hip_yaw: {reference: 0.0, angle: 0.25604665315589115, direction: -1}
  left_hip_roll: {reference: 0.0, angle: -0.45611718853618166, direction: -1}
  left_hip_pitch: {reference: -1.1322521846058993, angle: -0.09436278527423553, direction: -1}
  left_knee: {reference: 2.261621607536934, angle: 0.4643402930143927, direction: -1}
  left_ankle_pitch: {reference: -1.1293695078117947, angle: 0.08276537206738077, direction: -1}
  left_ankle_roll: {reference: 0.0, angle: 0.004652193303111507, direction: 1}
  right_hip_yaw: {reference: 0.0, angle: -0.3575898879536933, direction: -1}
  right_hip_roll: {reference: 0.0, angle: 0.11749357673555028, direction: 1}
  right_hip_pitch: {reference: 1.129369385942883, angle: 0.4836555849476605, direction: -1}
  right_knee: {reference: -2.261621607241132, angle: -0.1884483417038073, direction: 1}
  right_ankle_pitch: {reference: 1.1322522085918747, angle: 0.39588860519765523, direction: 1}
  right_ankle_roll: {reference: 0.0, angle: -0.027651260816024092, direction: -1}
  neck_yaw: {reference: 0.0, angle: -0.14512735705323354, direction: 1}
  neck_pitch: {reference: 0.95, angle: 0.1100668881990059, direction: -1}
  neck_roll: {reference: 0.0, angle: 0.4631554935566613, direction: 1}
  left_arm_swing: {reference: 0.0, angle: -0.057306640853658886, direction: -1}
  left_arm_pitch: {reference: 0.0, angle: -0.4377204119784548, direction: -1}
  right_arm_swing: {reference: 0.0, angle: -0.4067281356475899, direction: 1}
  right_arm_pitch: {reference: 0.0, angle: 0.21025342363748678, direction: -1}
  left_eye_yaw: {reference: 0.0, angle: 0.11189708481414506, direction: 1}
  right_eye_yaw: {reference: 0.0, angle: -0.256089123112868, direction: -1}
  eye_pitch: {reference: 0.0, angle: 0.20364254616552013, direction: -1}
  eyelid: {reference: 0.0, angle: -0.30893290849760946, direction: 1}
  eyebrow: {reference: 0.0, angle: -0.2613840713847798, direction: 1}
  jaw: {reference: 0.0, angle: 0.30317946927987005, direction: 1}
