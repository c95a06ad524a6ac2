# Made by `olaf import`. After an edit, run `olaf check` on this folder.
# Not in the model, and so only placeholders here:
# - Where on torso the IMU is. Move and turn the site 'imu' in model.xml.
# - kp, static_friction, armature, kd of every joint. Scaled to the robot's size.
# - Backlash, how torque falls with speed, and how the actuators heat. `olaf thermal fit` finds the
#   heating from a log.
format: 1
name: biped
model: model.xml
gait: gaits/plain.yaml
feedforward: dynamics
imu: imu

legs:
  left: {joints: [left_hip_yaw, left_hip_roll, left_hip_pitch, left_knee_pitch, left_ankle_pitch], sole: left_sole}
  right: {joints: [right_hip_yaw, right_hip_roll, right_hip_pitch, right_knee_pitch, right_ankle_pitch], sole: right_sole}
neck: []
show: []
stance: {height: 0.207, width: 0.1}

commands:
  velocity: {forward: [-0.2, 0.33], left: [-0.1, 0.1], turn: [-1.1, 1.1]}
  torso: {roll: [-0.15, 0.15], pitch: [-0.15, 0.15], yaw: [-0.15, 0.15], height: [-0.02, 0.0]}
  neck: {}

actuators:
  motor_1: {peak_torque: 1.65, corner_speed: 10.0, top_speed: 20.0, static_friction: 0.0083, viscous_friction: 0.0, backlash: [0.0, 0.005], armature: 0.00041}

thermal:
  motor_1: {heating: 0.18, cooling: 0.005, ambient: 35, hold_below: 70, rest_at: 75, cut_off: 80}

joints:  # `<<` copies the joint with that mark
  left_hip_yaw: &like_1 {actuator: motor_1, thermal: motor_1, kp: 1.9, kd: 0.043, max_torque: 1.65, max_speed: 20.0, home: 0.0}
  left_hip_roll: {<<: *like_1, home: 0.0}
  left_hip_pitch: {<<: *like_1, home: -0.466}
  left_knee_pitch: {<<: *like_1, home: 0.968}
  left_ankle_pitch: {<<: *like_1, home: -0.502}
  right_hip_yaw: {<<: *like_1, home: 0.0}
  right_hip_roll: {<<: *like_1, home: 0.0}
  right_hip_pitch: {<<: *like_1, home: -0.466}
  right_knee_pitch: {<<: *like_1, home: 0.968}
  right_ankle_pitch: {<<: *like_1, home: -0.502}
