"""ros2_control in the policy's place: its controllers command the drivers, through the gate."""

BRIDGE = "control_bridge"  # the node's name
COMMANDS, STATES = "robot_joint_commands", "robot_joint_states"  # the plugin's own default names
DESCRIPTION = f"{BRIDGE}/robot_description"
