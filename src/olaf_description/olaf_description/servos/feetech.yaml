# Keys: docs/servos.md. "BAM" is github.com/Rhoban/bam (model m1). "K-Scale" is the identification
# that K-Scale Labs made for Zeroth's Z-Bot. Both give the motor's torque before the gears' friction
# under load, which is more than Feetech states. Each rated_torque is a third of what Feetech states.
format: 1
servos:
  STS3215:
    protocol: feetech
    source: BAM
    aliases: [STS3215-7.4V, ST3215]
    voltage: 7.4
    cells: 2
    actuator: {peak_torque: 3.341, corner_speed: 0.01, top_speed: 6.116, static_friction: 0.052, viscous_friction: 0.059, backlash: [0.002, 0.009], armature: 0.028}
    rated_torque: 0.64
    cut_off: 70
    sets_voltage: true
    estimated: [backlash, rated_torque]
    driver: {number: 777, goal_speed: 3400, highest_voltage: 8.0}
  STS3215-12V:
    protocol: feetech
    source: K-Scale
    aliases: [STS3215-C018, ST3215-12V]
    voltage: 12
    cells: 3
    actuator: {peak_torque: 5.42, corner_speed: 0.01, top_speed: 4.41, static_friction: 0.114, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.04}
    rated_torque: 0.98
    cut_off: 70
    sets_voltage: true
    estimated: [backlash, rated_torque]
    driver: {number: 777, goal_speed: 3400, highest_voltage: 14.0}
  STS3250:
    protocol: feetech
    source: K-Scale; the goal's speed is Feetech's speed with no load
    voltage: 12
    cells: 3
    actuator: {peak_torque: 8.64, corner_speed: 0.01, top_speed: 6.42, static_friction: 0.2, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.04}
    rated_torque: 1.6
    cut_off: 70
    sets_voltage: true
    estimated: [backlash, rated_torque]
    driver: {number: 2825, goal_speed: 5100, highest_voltage: 14.0}
