# Keys: docs/servos.md. "Manual" is the ROBOTIS e-manual, "BAM" is github.com/Rhoban/bam (model m1),
# "ToddlerBot" is the identification in github.com/hshi74/toddlerbot, and "BDX" is arXiv 2501.05204.
# Each rated_torque is where the winding's loss equals what the case sheds, at 12 W/m²K into 35 °C.
format: 1
servos:
  XH540-V150:
    protocol: dynamixel
    source: BDX; the driver's values from the manual
    aliases: [XH540-V150-R]
    voltage: 24
    cells: 6
    actuator: {peak_torque: 4.8, corner_speed: 0.2, top_speed: 7, static_friction: 0.05, viscous_friction: 0.009, backlash: [0.002, 0.005], armature: 0.0058}
    rated_torque: 1.9
    cut_off: 80
    estimated: [rated_torque]
    driver: {number: 1150, stall_torque: 6.4, stall_current: 2.4}
  XH540-V270:
    protocol: dynamixel
    source: Manual; friction and armature scaled from the XH540-V150's by the gearing
    aliases: [XH540-V270-R]
    voltage: 24
    cells: 6
    actuator: {peak_torque: 9.2, corner_speed: 0.01, top_speed: 3.56, static_friction: 0.09, viscous_friction: 0.029, backlash: [0.002, 0.005], armature: 0.019}
    rated_torque: 2.7
    cut_off: 80
    estimated: [static_friction, viscous_friction, armature, rated_torque]
    driver: {number: 1140, stall_current: 2.4}
  XH540-W150:
    protocol: dynamixel
    source: Manual; friction and armature scaled from the XH540-V150's by the gearing
    aliases: [XH540-W150-T, XH540-W150-R]
    voltage: 12
    cells: 3
    actuator: {peak_torque: 7.1, corner_speed: 0.01, top_speed: 7.33, static_friction: 0.05, viscous_friction: 0.009, backlash: [0.002, 0.005], armature: 0.0058}
    rated_torque: 2.1
    cut_off: 80
    estimated: [static_friction, viscous_friction, armature, rated_torque]
    driver: {number: 1110, stall_current: 4.9}
  XH540-W270:
    protocol: dynamixel
    source: Manual; friction and armature scaled from the XH540-V150's by the gearing
    aliases: [XH540-W270-T, XH540-W270-R]
    voltage: 12
    cells: 3
    actuator: {peak_torque: 9.9, corner_speed: 0.01, top_speed: 4.08, static_friction: 0.09, viscous_friction: 0.029, backlash: [0.002, 0.005], armature: 0.019}
    rated_torque: 2.9
    cut_off: 80
    estimated: [static_friction, viscous_friction, armature, rated_torque]
    driver: {number: 1100, stall_current: 4.9}
  XM430-W210:
    protocol: dynamixel
    source: Manual; static friction and armature from ToddlerBot
    aliases: [XM430-W210-T, XM430-W210-R]
    voltage: 12
    cells: 3
    actuator: {peak_torque: 3, corner_speed: 0.01, top_speed: 8.06, static_friction: 0.134, viscous_friction: 0, backlash: [0.002, 0.005], armature: 0.0012}
    rated_torque: 1
    cut_off: 80
    estimated: [viscous_friction, rated_torque]
    driver: {number: 1030, stall_current: 2.3, current_limit: 1193}
  XM430-W350:
    protocol: dynamixel
    source: Manual; friction and armature scaled from the XM430-W210's by the gearing
    aliases: [XM430-W350-T, XM430-W350-R]
    voltage: 12
    cells: 3
    actuator: {peak_torque: 4.1, corner_speed: 0.01, top_speed: 4.817109, static_friction: 0.22, viscous_friction: 0, backlash: [0.002, 0.005], armature: 0.0033}
    rated_torque: 1.4
    cut_off: 80
    estimated: [static_friction, viscous_friction, armature, rated_torque]
    driver: {number: 1020, stall_current: 2.3, current_limit: 1193}
  # The manual has a P scale of 128 for the 330s too, but BAM measured 256 on the XL330.
  XC330-T181:
    protocol: dynamixel
    source: Manual; friction and armature scaled from the XC330-T288's by the gearing
    aliases: [XC330-T181-T]
    voltage: 11.1
    cells: 3
    actuator: {peak_torque: 0.76, corner_speed: 0.01, top_speed: 10.9, static_friction: 0.009, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.0014}
    rated_torque: 0.29
    cut_off: 70
    estimated: [static_friction, viscous_friction, armature, backlash, rated_torque]
    driver: {number: 1210, stall_current: 0.8, current_step: 0.001, current_limit: 910, p_scale: 256, senses_supply: true}
  XC330-T288:
    protocol: dynamixel
    source: Manual; static friction and armature from ToddlerBot
    aliases: [XC330, XC330-T288-T]
    voltage: 11.1
    cells: 3
    actuator: {peak_torque: 0.92, corner_speed: 0.01, top_speed: 6.81, static_friction: 0.014, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.0035}
    rated_torque: 0.35
    cut_off: 70
    estimated: [viscous_friction, backlash, rated_torque]
    driver: {number: 1220, stall_current: 0.8, current_step: 0.001, current_limit: 910, p_scale: 256, senses_supply: true}
  XL330-M288:
    protocol: dynamixel
    source: BAM, at 5 V
    aliases: [XL330, XL330-M288-T, XL330-5V, XL330-M288-5V]
    voltage: 5
    actuator: {peak_torque: 0.481, corner_speed: 0.01, top_speed: 12.9, static_friction: 0.013, viscous_friction: 0.0037, backlash: [0.002, 0.009], armature: 0.0018}
    rated_torque: 0.22
    cut_off: 70
    sets_voltage: true
    estimated: [backlash, rated_torque]
    driver: {number: 1200, p_scale: 256, current_step: 0.001, current_limit: 1750, stall_current: 1.24}
  XL330-M288-6V:
    protocol: dynamixel
    source: BAM, at 6 V
    aliases: [XL330-6V]
    voltage: 6
    actuator: {peak_torque: 0.578, corner_speed: 0.01, top_speed: 15.5, static_friction: 0.013, viscous_friction: 0.0037, backlash: [0.002, 0.009], armature: 0.0018}
    rated_torque: 0.22
    cut_off: 70
    sets_voltage: true
    estimated: [backlash, rated_torque]
    driver: {number: 1200, p_scale: 256, current_step: 0.001, current_limit: 1750, stall_current: 1.49}
  XL330-M288-7.4V:  # beyond the manual's 6 V, for robots that are built so, such as the microduck
    protocol: dynamixel
    source: BAM, which identified it at 7.5 V; ROBOTIS allows 6 V
    aliases: [XL330-7.4V]
    voltage: 7.4
    cells: 2
    actuator: {peak_torque: 0.712, corner_speed: 0.01, top_speed: 19.1, static_friction: 0.013, viscous_friction: 0.0037, backlash: [0.002, 0.009], armature: 0.0018}
    rated_torque: 0.22
    cut_off: 70
    sets_voltage: true
    estimated: [backlash, rated_torque]
    driver: {number: 1200, p_scale: 256, current_step: 0.001, current_limit: 1750, stall_current: 1.84, over_voltage: true}
  XL330-M077:
    protocol: dynamixel
    source: Manual; friction and armature scaled from the XL330-M288's by the gearing
    aliases: [XL330-M077-T]
    voltage: 5
    actuator: {peak_torque: 0.215, corner_speed: 0.01, top_speed: 40.1, static_friction: 0.0035, viscous_friction: 0.0003, backlash: [0.002, 0.009], armature: 0.00013}
    rated_torque: 0.089
    cut_off: 70
    sets_voltage: true
    estimated: [static_friction, viscous_friction, armature, backlash, rated_torque]
    driver: {number: 1190, p_scale: 256, current_step: 0.001, current_limit: 1750, stall_current: 1.47}
  XL430-W250:
    protocol: dynamixel
    source: Manual; friction and armature as the 2XL430-W250's
    aliases: [XL430, XL430-W250-T]
    voltage: 11.1
    cells: 3
    actuator: {peak_torque: 1.4, corner_speed: 0.01, top_speed: 5.97, static_friction: 0.29, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.0042}
    rated_torque: 0.58
    cut_off: 72
    sets_voltage: true
    estimated: [static_friction, viscous_friction, armature, backlash, rated_torque]
    driver: {number: 1060}
  2XL430-W250:
    protocol: dynamixel
    source: Manual; static friction and armature from ToddlerBot
    aliases: [2XL430, 2XL430-W250-T]
    voltage: 11.1
    cells: 3
    actuator: {peak_torque: 1.4, corner_speed: 0.01, top_speed: 5.97, static_friction: 0.29, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.0042}
    rated_torque: 0.58
    cut_off: 72
    sets_voltage: true
    estimated: [viscous_friction, backlash, rated_torque]
    driver: {number: 1090}
  XC430-W150:
    protocol: dynamixel
    source: Manual; friction and armature scaled from the XC430-W240's by the gearing
    aliases: [XC430-W150-T]
    voltage: 12
    cells: 3
    actuator: {peak_torque: 1.6, corner_speed: 0.01, top_speed: 11.1, static_friction: 0.045, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.0017}
    rated_torque: 0.7
    cut_off: 80
    sets_voltage: true
    estimated: [static_friction, viscous_friction, armature, backlash, rated_torque]
    driver: {number: 1070}
  XC430-W240:
    protocol: dynamixel
    source: Manual; static friction and armature from ToddlerBot
    aliases: [XC430, XC430-W240-T]
    voltage: 12
    cells: 3
    actuator: {peak_torque: 1.9, corner_speed: 0.01, top_speed: 7.33, static_friction: 0.069, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.004}
    rated_torque: 0.84
    cut_off: 80
    sets_voltage: true
    estimated: [viscous_friction, backlash, rated_torque]
    driver: {number: 1080}
  2XC430-W250:
    protocol: dynamixel
    source: Manual; static friction and armature from ToddlerBot
    aliases: [2XC430, 2XC430-W250-T]
    voltage: 12
    cells: 3
    actuator: {peak_torque: 1.8, corner_speed: 0.01, top_speed: 6.7, static_friction: 0.25, viscous_friction: 0, backlash: [0.002, 0.009], armature: 0.0044}
    rated_torque: 0.79
    cut_off: 80
    sets_voltage: true
    estimated: [viscous_friction, backlash, rated_torque]
    driver: {number: 1160}
