<?xml version="1.0"?>
<package format="3">
  <name>olaf_control</name>
  <version>0.1.0</version>
  <description>The bridge to ros2_control, whose controllers then command the drivers through the gate.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_description</exec_depend>
  <exec_depend>olaf_hardware</exec_depend>
  <exec_depend>olaf_msgs</exec_depend>
  <exec_depend>olaf_policy</exec_depend>
  <exec_depend>olaf_ros</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
