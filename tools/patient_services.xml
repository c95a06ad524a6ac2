<?xml version="1.0" encoding="UTF-8"?>
<!-- For tests. A service drops its answer if it has not discovered the caller within this time,
     and Fast DDS's own 0.1 s is too short for a loaded machine. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <data_writer profile_name="service">
    <qos>
      <reliability>
        <max_blocking_time><sec>5</sec></max_blocking_time>
      </reliability>
    </qos>
  </data_writer>
</profiles>
