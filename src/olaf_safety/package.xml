<?xml version="1.0"?>
<package format="3">
  <name>olaf_safety</name>
  <version>0.1.0</version>
  <description>The supervisor: a pure state machine and its node.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_hardware</exec_depend>
  <exec_depend>olaf_motion</exec_depend>
  <exec_depend>olaf_msgs</exec_depend>
  <exec_depend>olaf_ros</exec_depend>
  <exec_depend>olaf_thermal</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
