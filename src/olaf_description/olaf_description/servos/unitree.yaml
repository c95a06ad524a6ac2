# Keys: docs/servos.md. "BDX" is the identification in arXiv 2501.05204.
format: 1
servos:
  GO-M8010-6:
    protocol: unitree-go
    source: BDX; the cut-off from Unitree's manual
    voltage: 24
    cells: 6
    actuator: {peak_torque: 23.7, corner_speed: 10.6, top_speed: 28.8, static_friction: 0.15, viscous_friction: 0.016, backlash: [0.002, 0.005], armature: 0.0043}
    rated_torque: 6
    cut_off: 90
    estimated: [rated_torque]
