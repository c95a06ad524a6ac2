"""What is recorded."""

from typing import NamedTuple


class Topic(NamedTuple):
    name: str  # relative to the robot's namespace
    type: str
    latched: bool = False


class Entry(NamedTuple):
    """One message, as it came. Times are in ns of the wall clock."""

    received: int
    published: int
    topic: str
    sequence: int  # counted by its publisher from 1; 0 if the middleware does not say
    data: bytes  # CDR


STATUS = Topic("status", "olaf_msgs/msg/RobotStatus", latched=True)

# Status is read first, so that a batch with a fault holds all that came before it.
ALWAYS = (
    STATUS,
    Topic("body/states", "olaf_msgs/msg/ActuatorStates"),
    Topic("show/states", "olaf_msgs/msg/ActuatorStates"),
    Topic("imu/data", "sensor_msgs/msg/Imu"),
    Topic("puppet", "olaf_msgs/msg/PuppetInput"),
    Topic("animation_calls", "std_msgs/msg/String"),
    Topic("policy_command", "olaf_msgs/msg/PolicyCommand"),
    Topic("show_pose", "olaf_msgs/msg/ShowPose"),
    Topic("body/targets", "olaf_msgs/msg/JointTargets"),
    Topic("show/targets", "olaf_msgs/msg/JointTargets"),
    Topic("odom", "nav_msgs/msg/Odometry"),
    Topic("policy_state", "olaf_msgs/msg/PolicyState"),
    Topic("permit", "olaf_msgs/msg/Permit"),
    Topic("drivers", "olaf_msgs/msg/DriverStatus"),
    Topic("diagnostics", "diagnostic_msgs/msg/DiagnosticArray"),
    Topic("animation_state", "olaf_msgs/msg/AnimationState", latched=True),
    Topic("imu/trouble", "std_msgs/msg/String", latched=True),
    Topic("robot_description", "std_msgs/msg/String", latched=True),
)

# Kept from the flight recorder: some are made only for a listener, and the others come from
# outside, at any rate, from senders that take any subscriber to be the node they wait for.
ON_REQUEST = (
    Topic("joint_states", "sensor_msgs/msg/JointState"),
    Topic("sim/ground_truth", "nav_msgs/msg/Odometry"),
    Topic("sim/push", "geometry_msgs/msg/Vector3"),
    Topic("battery_state", "sensor_msgs/msg/BatteryState"),
    Topic("cmd_vel", "geometry_msgs/msg/Twist"),
    Topic("cmd_vel_stamped", "geometry_msgs/msg/TwistStamped"),
    Topic("cmd_gaze", "geometry_msgs/msg/Vector3"),
    Topic("goal_pose", "geometry_msgs/msg/PoseStamped"),
    Topic("goal_path", "nav_msgs/msg/Path"),
    Topic("goal_state", "olaf_msgs/msg/GoalState", latched=True),
    Topic("gait", "std_msgs/msg/String"),
    Topic("people", "geometry_msgs/msg/PoseArray"),
    Topic("autonomy/state", "olaf_msgs/msg/AutonomyState", latched=True),
    Topic("joy", "sensor_msgs/msg/Joy"),
    Topic("look_at", "geometry_msgs/msg/PointStamped"),
    Topic("robot_joint_commands", "sensor_msgs/msg/JointState"),
    Topic("speech", "olaf_msgs/msg/Speech"),
    Topic("sound_cues", "olaf_msgs/msg/SoundCue"),
)
