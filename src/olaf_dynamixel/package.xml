<?xml version="1.0"?>
<package format="3">
  <name>olaf_dynamixel</name>
  <version>0.1.0</version>
  <description>Dynamixel codec, bus and byte-level emulator.</description>
  <maintainer email="maintainers@example.org">The Olaf project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>olaf_core</exec_depend>
  <exec_depend>olaf_description</exec_depend>
  <exec_depend>olaf_hardware</exec_depend>
  <exec_depend>dynamixel_sdk</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
