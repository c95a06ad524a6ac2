# Keys: docs/servos.md. Torques and speeds are Robstride's, at 48 V. "BDX-R" is the identification in
# github.com/BDX-R/BDX-R-MjLab.
format: 1
servos:
  RS00:
    protocol: robstride
    source: Robstride's manual
    aliases: [Robstride-00]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 14, corner_speed: 13, top_speed: 33, static_friction: 0.084, viscous_friction: 0.008, backlash: [0.002, 0.005], armature: 0.001}
    rated_torque: 5
    cut_off: 80
    max_kp: 500
    max_kd: 5
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
  RS02:
    protocol: robstride
    source: Robstride's manual; armature from BDX-R
    aliases: [Robstride-02]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 17, corner_speed: 17, top_speed: 42.9, static_friction: 0.1, viscous_friction: 0.01, backlash: [0.002, 0.005], armature: 0.0142}
    rated_torque: 6
    cut_off: 80
    max_kp: 500
    max_kd: 5
    estimated: [corner_speed, static_friction, viscous_friction, backlash]
  RS03:
    protocol: robstride
    source: Robstride's manual; armature from BDX-R
    aliases: [Robstride-03]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 60, corner_speed: 8.2, top_speed: 20.4, static_friction: 0.36, viscous_friction: 0.04, backlash: [0.002, 0.005], armature: 0.06}
    rated_torque: 20
    cut_off: 80
    max_kp: 5000
    max_kd: 100
    estimated: [corner_speed, static_friction, viscous_friction, backlash]
  RS04:
    protocol: robstride
    source: Robstride's manual
    aliases: [Robstride-04]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 120, corner_speed: 8.4, top_speed: 20.9, static_friction: 0.72, viscous_friction: 0.07, backlash: [0.002, 0.005], armature: 0.04}
    rated_torque: 40
    cut_off: 80
    max_kp: 5000
    max_kd: 100
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
  RS05:
    protocol: robstride
    source: Robstride's manual
    aliases: [Robstride-05]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 5.5, corner_speed: 20, top_speed: 50.3, static_friction: 0.033, viscous_friction: 0.003, backlash: [0.002, 0.005], armature: 0.0007}
    rated_torque: 1.6
    cut_off: 80
    max_kp: 500
    max_kd: 5
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
  RS06:
    protocol: robstride
    source: Robstride's manual
    aliases: [Robstride-06]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 36, corner_speed: 20, top_speed: 50.3, static_friction: 0.22, viscous_friction: 0.02, backlash: [0.002, 0.005], armature: 0.012}
    rated_torque: 11
    cut_off: 80
    max_kp: 5000
    max_kd: 100
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
