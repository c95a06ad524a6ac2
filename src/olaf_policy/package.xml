<?xml version="1.0"?>
<package format="3">
  <name>olaf_policy</name>
  <version>0.1.0</version>
  <description>State estimator, observation, policy contract, ONNX runner and node.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_description</exec_depend>
  <exec_depend>olaf_hardware</exec_depend>
  <exec_depend>olaf_motion</exec_depend>
  <exec_depend>olaf_msgs</exec_depend>
  <exec_depend>olaf_ros</exec_depend>
  <exec_depend>olaf_thermal</exec_depend>
  <exec_depend>python3-mujoco-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-onnxruntime-pip</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
