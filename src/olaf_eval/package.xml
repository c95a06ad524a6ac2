<?xml version="1.0"?>
<package format="3">
  <name>olaf_eval</name>
  <version>0.1.0</version>
  <description>Evaluation suites, benchmarks and replay.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>dynamixel_sdk</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>olaf_animation</exec_depend>
  <exec_depend>olaf_autonomy</exec_depend>
  <exec_depend>olaf_bringup</exec_depend>
  <exec_depend>olaf_console</exec_depend>
  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_description</exec_depend>
  <exec_depend>olaf_dynamixel</exec_depend>
  <exec_depend>olaf_hardware</exec_depend>
  <exec_depend>olaf_import</exec_depend>
  <exec_depend>olaf_motion</exec_depend>
  <exec_depend>olaf_msgs</exec_depend>
  <exec_depend>olaf_policy</exec_depend>
  <exec_depend>olaf_recording</exec_depend>
  <exec_depend>olaf_ros</exec_depend>
  <exec_depend>olaf_show</exec_depend>
  <exec_depend>olaf_sim</exec_depend>
  <exec_depend>olaf_teleop</exec_depend>
  <exec_depend>olaf_training</exec_depend>
  <exec_depend>olaf_unitree</exec_depend>
  <exec_depend>olaf_voice</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-mujoco-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
