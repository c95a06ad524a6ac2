# Olaf on roller skates. All but `skates`, `stance`, `commands` and the legs' gains is as in
# ../olaf/character.yaml, which says where each value comes from. The skates are ours.
format: 1
name: skater
model: model.xml
gait: gaits/heel_toe.yaml  # only for how he holds his arms
imu: imu_link
gaze: gaze

legs:
  left:
    joints: [left_hip_yaw, left_hip_roll, left_hip_pitch, left_knee, left_ankle_pitch, left_ankle_roll]
    sole: l_sole
  right:
    joints: [right_hip_yaw, right_hip_roll, right_hip_pitch, right_knee, right_ankle_pitch, right_ankle_roll]
    sole: r_sole
neck: [neck_yaw, neck_pitch, neck_roll]
show: [left_arm_swing, left_arm_pitch, right_arm_swing, right_arm_pitch,
       left_eye_yaw, right_eye_yaw, eye_pitch, eyelid, eyebrow, jaw]

skates: {radius: 0.025, wheelbase: 0.175, mass: 0.06, bearing_drag: 0.01, splay: 0.3, stroke: 0.066, period: 2.2}
stance: {height: 0.34, width: 0.22}

commands:
  velocity: {forward: [-0.2, 0.8], left: [0, 0], turn: [-0.3, 0.3]}
  torso: {roll: [-0.15, 0.15], pitch: [-0.15, 0.15], yaw: [-0.15, 0.15], height: [-0.03, 0.0]}
  neck: {neck_yaw: [-0.8, 0.8], neck_pitch: [-0.5, 0.5], neck_roll: [-0.3, 0.3]}

costume:  # ours: a skirt of soft polyurethane foam, and stretch fabric over the neck
  foam:
    left_shin: &skirt {centre: hem, clearance: 0.12, stiffness: 150, damping: 1.5}
    right_shin: *skirt
  fabric:
    neck_yaw: {slack: [-0.2, 0.2], stiffness: 0.4, damping: 0.02}
    neck_pitch: {slack: [-0.2, 0.7], stiffness: 0.2, damping: 0.02}  # cut loose at the nape
    neck_roll: {slack: [-0.1, 0.1], stiffness: 0.3, damping: 0.02}

actuators:  # BDX's identified values; which joint has which type is ours
  go_m8010_6:
    peak_torque: 23.7
    corner_speed: 10.6
    top_speed: 28.8
    static_friction: 0.15
    viscous_friction: 0.016
    backlash: [0.002, 0.005]
    armature: 0.0043
  xh540_v150:
    peak_torque: 4.8
    corner_speed: 0.2
    top_speed: 7.0
    static_friction: 0.05
    viscous_friction: 0.009
    backlash: [0.002, 0.005]
    armature: 0.0058

thermal:  # cut_off is the maker's; rest_at is ours
  neck:  # paper
    cooling: 0.038
    heating: 0.377
    ambient: 43.94
    hold_below: 80
    rest_at: 85
    cut_off: 90
  leg:  # ours, sized so that the busiest joints settle near 60 °C in walking
    cooling: 0.01
    heating: 0.005
    ambient: 35
    hold_below: 80
    rest_at: 85
    cut_off: 90
  servo:  # ours
    cooling: 0.005
    heating: 0.15
    ambient: 35
    hold_below: 70
    rest_at: 75
    cut_off: 80

# Rolling feet shoot out from under him faster than planted ones tip him, so his legs are twice as
# stiff as Olaf's. The left knee bends forward and the right one back.
joints:
  left_hip_yaw: &hip {actuator: go_m8010_6, thermal: leg, kp: 90, kd: 2, max_torque: 20, max_speed: 20}
  left_hip_roll: *hip
  left_hip_pitch: {<<: *hip, home: -0.48}
  left_knee: {<<: *hip, home: 0.96}
  left_ankle_pitch: {<<: *hip, home: -0.48}
  left_ankle_roll: *hip
  right_hip_yaw: *hip
  right_hip_roll: *hip
  right_hip_pitch: {<<: *hip, home: 0.48}
  right_knee: {<<: *hip, home: -0.96}
  right_ankle_pitch: {<<: *hip, home: 0.48}
  right_ankle_roll: *hip
  neck_yaw: &neck {actuator: go_m8010_6, thermal: neck, kp: 18, kd: 0.9, max_torque: 10, max_speed: 10}
  neck_pitch: *neck
  neck_roll: *neck
  left_arm_swing: &servo {actuator: xh540_v150, thermal: servo, kp: 5, kd: 0.2, max_torque: 2, max_speed: 7}
  left_arm_pitch: *servo
  right_arm_swing: *servo
  right_arm_pitch: *servo
  left_eye_yaw: *servo
  right_eye_yaw: *servo
  eye_pitch: *servo
  eyelid: *servo
  eyebrow: *servo
  jaw: *servo
