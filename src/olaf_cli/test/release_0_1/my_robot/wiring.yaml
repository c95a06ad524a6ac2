# Olaf's buses. The ports are names to give your adapters with udev, or to replace with their
# paths under /dev/serial/by-id. All values are ours. Keys: docs/drivers.md.
format: 1

buses:
  left_leg:
    port: /dev/olaf/left_leg
    protocol: unitree-go
    actuators:
      left_hip_yaw: {id: 0}
      left_hip_roll: {id: 1}
      left_hip_pitch: {id: 2}
      left_knee: {id: 3}
      left_ankle_pitch: {id: 4}
      left_ankle_roll: {id: 5}
  right_leg:
    port: /dev/olaf/right_leg
    protocol: unitree-go
    actuators:
      right_hip_yaw: {id: 0}
      right_hip_roll: {id: 1}
      right_hip_pitch: {id: 2}
      right_knee: {id: 3}
      right_ankle_pitch: {id: 4}
      right_ankle_roll: {id: 5}
  neck:
    port: /dev/olaf/neck
    protocol: unitree-go
    actuators:
      neck_yaw: {id: 0}
      neck_pitch: {id: 1}
      neck_roll: {id: 2}
  show:
    port: /dev/olaf/show
    protocol: dynamixel
    actuators:
      left_arm_swing: {id: 1, model: XH540-V150}
      left_arm_pitch: {id: 2, model: XH540-V150}
      right_arm_swing: {id: 3, model: XH540-V150}
      right_arm_pitch: {id: 4, model: XH540-V150}
      left_eye_yaw: {id: 5, model: XH540-V150}
      right_eye_yaw: {id: 6, model: XH540-V150}
      eye_pitch: {id: 7, model: XH540-V150}
      eyelid: {id: 8, model: XH540-V150}
      eyebrow: {id: 9, model: XH540-V150}
      jaw: {id: 10, model: XH540-V150}

imu: {port: /dev/olaf/imu, baud: 115200, rotation: [0, 0, 0]}

battery: {source: servos, low: 21.0, critical: 19.8}  # six lithium cells, at 3.5 and 3.3 V each
