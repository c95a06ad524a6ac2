<library path=".">
  <class name="ThermalDashboard" type="olaf_rqt.plugin.ThermalDashboard" base_class_type="rqt_gui_py::Plugin">
    <description>Actuator temperatures, the governor, the robot's mode and an emergency stop.</description>
    <qtgui>
      <group>
        <label>Robot Tools</label>
      </group>
      <label>Olaf Thermal Dashboard</label>
      <statustip>Actuator temperatures against their limits.</statustip>
    </qtgui>
  </class>
</library>
