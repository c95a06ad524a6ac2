<?xml version="1.0"?>
<package format="3">
  <name>olaf_training</name>
  <version>0.1.0</version>
  <description>Tasks, recipes, the batched environment, rewards, PPO and export.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>olaf_animation</exec_depend>
  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_description</exec_depend>
  <exec_depend>olaf_motion</exec_depend>
  <exec_depend>olaf_policy</exec_depend>
  <exec_depend>olaf_safety</exec_depend>
  <exec_depend>olaf_show</exec_depend>
  <exec_depend>olaf_sim</exec_depend>
  <exec_depend>olaf_thermal</exec_depend>
  <exec_depend>python3-mujoco-pip</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-rich</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
