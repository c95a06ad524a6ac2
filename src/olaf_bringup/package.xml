<?xml version="1.0"?>
<package format="3">
  <name>olaf_bringup</name>
  <version>0.1.0</version>
  <description>The node graph, the launch files and the lifecycle manager.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>controller_manager</exec_depend>
  <exec_depend>forward_command_controller</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>joint_state_broadcaster</exec_depend>
  <exec_depend>joint_state_topic_hardware_interface</exec_depend>
  <exec_depend>joint_trajectory_controller</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>olaf_animation</exec_depend>
  <exec_depend>olaf_console</exec_depend>
  <exec_depend>olaf_control</exec_depend>
  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_description</exec_depend>
  <exec_depend>olaf_dynamixel</exec_depend>
  <exec_depend>olaf_feetech</exec_depend>
  <exec_depend>olaf_hardware</exec_depend>
  <exec_depend>olaf_motion</exec_depend>
  <exec_depend>olaf_msgs</exec_depend>
  <exec_depend>olaf_policy</exec_depend>
  <exec_depend>olaf_recording</exec_depend>
  <exec_depend>olaf_robstride</exec_depend>
  <exec_depend>olaf_ros</exec_depend>
  <exec_depend>olaf_rqt</exec_depend>
  <exec_depend>olaf_safety</exec_depend>
  <exec_depend>olaf_show</exec_depend>
  <exec_depend>olaf_sim</exec_depend>
  <exec_depend>olaf_teleop</exec_depend>
  <exec_depend>olaf_thermal</exec_depend>
  <exec_depend>olaf_unitree</exec_depend>
  <exec_depend>olaf_voice</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rqt_console</exec_depend>
  <exec_depend>rqt_gui</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
