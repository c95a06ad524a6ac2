<?xml version="1.0"?>
<package format="3">
  <name>olaf_thermal</name>
  <version>0.1.0</version>
  <description>The actuators' thermal model, its fitting, the governor and the monitor.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_msgs</exec_depend>
  <exec_depend>olaf_recording</exec_depend>
  <exec_depend>olaf_ros</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
