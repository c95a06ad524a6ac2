# Keys: docs/servos.md. Torques, speeds and the frames' ranges are from Robstride's user
# manuals of April 2026; its Python sample has other ranges for the RS00, RS03, RS05 and RS06.
# Before `oldest_firmware`, a motor multiplied both gains by 1.4167. "BDX-R" is the identification
# in github.com/BDX-R/BDX-R-MjLab. The motors turn off at 103 to 145 °C; `cut_off` is lower, to
# keep them below the 130 °C of their insulation.
format: 1
servos:
  RS02:
    protocol: robstride
    source: Robstride's manual; armature from BDX-R
    aliases: [Robstride-02]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 17, corner_speed: 17, top_speed: 42.9, static_friction: 0.1, viscous_friction: 0.01, backlash: [0.002, 0.005], armature: 0.0142}
    rated_torque: 6
    cut_off: 100
    max_kp: 500
    max_kd: 5
    estimated: [corner_speed, static_friction, viscous_friction, backlash]
    driver: {series: 2, speed_range: 44, torque_range: 17, oldest_firmware: [0, 2, 3, 6]}
  RS00:
    protocol: robstride
    source: Robstride's manual
    aliases: [Robstride-00]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 14, corner_speed: 13, top_speed: 33, static_friction: 0.084, viscous_friction: 0.008, backlash: [0.002, 0.005], armature: 0.001}
    rated_torque: 5
    cut_off: 100
    max_kp: 500
    max_kd: 5
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
    driver: {series: 0, speed_range: 33, torque_range: 14}
  RS01:
    protocol: robstride-rs01
    source: Robstride's manual; armature as the RS02's
    aliases: [Robstride-01]
    voltage: 36
    cells: 10
    actuator: {peak_torque: 17, corner_speed: 13, top_speed: 33, static_friction: 0.1, viscous_friction: 0.01, backlash: [0.002, 0.005], armature: 0.0142}
    rated_torque: 6
    cut_off: 100
    max_kp: 500
    max_kd: 5
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
    driver: {series: 1, speed_range: 44, torque_range: 17, oldest_firmware: [0, 1, 3, 4]}
  RS03:
    protocol: robstride
    source: Robstride's manual; armature from BDX-R
    aliases: [Robstride-03]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 60, corner_speed: 8.2, top_speed: 20.9, static_friction: 0.36, viscous_friction: 0.04, backlash: [0.002, 0.005], armature: 0.06}
    rated_torque: 20
    cut_off: 100
    max_kp: 5000
    max_kd: 100
    estimated: [corner_speed, static_friction, viscous_friction, backlash]
    driver: {series: 3, speed_range: 20, torque_range: 60}
  RS04:
    protocol: robstride
    source: Robstride's manual
    aliases: [Robstride-04]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 120, corner_speed: 8.4, top_speed: 20.9, static_friction: 0.72, viscous_friction: 0.07, backlash: [0.002, 0.005], armature: 0.04}
    rated_torque: 40
    cut_off: 100
    max_kp: 5000
    max_kd: 100
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
    driver: {series: 4, speed_range: 15, torque_range: 120}
  RS05:
    protocol: robstride
    source: Robstride's manual
    aliases: [Robstride-05]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 5.5, corner_speed: 20, top_speed: 50.3, static_friction: 0.033, viscous_friction: 0.003, backlash: [0.002, 0.005], armature: 0.0007}
    rated_torque: 1.6
    cut_off: 100
    max_kp: 500
    max_kd: 5
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
    driver: {series: 5, speed_range: 50, torque_range: 5.5}
  RS06:
    protocol: robstride
    source: Robstride's manual
    aliases: [Robstride-06]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 36, corner_speed: 20, top_speed: 50.3, static_friction: 0.22, viscous_friction: 0.02, backlash: [0.002, 0.005], armature: 0.012}
    rated_torque: 11
    cut_off: 100
    max_kp: 5000
    max_kd: 100
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
    driver: {series: 6, speed_range: 50, torque_range: 36}
  EL05:
    protocol: robstride
    source: Robstride's manual
    aliases: [EduLite-05]
    voltage: 48
    cells: 13
    actuator: {peak_torque: 6, corner_speed: 18, top_speed: 45, static_friction: 0.033, viscous_friction: 0.003, backlash: [0.002, 0.005], armature: 0.0007}
    rated_torque: 1.8
    cut_off: 100
    max_kp: 500
    max_kd: 5
    estimated: [corner_speed, static_friction, viscous_friction, backlash, armature]
    driver: {series: 5, speed_range: 50, torque_range: 6}
