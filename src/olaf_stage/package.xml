<?xml version="1.0"?>
<package format="3">
  <name>olaf_stage</name>
  <version>0.1.0</version>
  <description>Checks shows, and gives their cues.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>olaf_animation</exec_depend>
  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_motion</exec_depend>
  <exec_depend>olaf_motion</exec_depend>
  <exec_depend>olaf_msgs</exec_depend>
  <exec_depend>olaf_policy</exec_depend>
  <exec_depend>olaf_ros</exec_depend>
  <exec_depend>olaf_teleop</exec_depend>
  <exec_depend>olaf_voice</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-onnxruntime-pip</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
