<mujoco model="biped">
  <!-- Geoms of group 2 are only seen, and those of group 3 only collide. -->
  <!-- Actuators, armature and joint friction are in character.yaml. -->
  <compiler angle="radian" inertiafromgeom="false" meshdir="meshes" />
  <default>
    <default class="collision">
      <geom group="3" />
    </default>
    <default class="visual">
      <geom group="2" contype="0" conaffinity="0" />
    </default>
  </default>
  <asset />
  <worldbody>
    <body name="torso" pos="0 0 0.22975007">
      <freejoint />
      <inertial pos="0 0 0.06" mass="0.504" fullinertia="0.00121010763 0.00121010763 0.00121010763 0 0 0" />
      <site name="imu" pos="0 0 0.06" />
      <geom class="collision" type="box" size="0.04 0.06 0.07" pos="0 0 0.06" />
      <geom class="visual" type="box" size="0.04 0.06 0.07" pos="0 0 0.06" rgba="0.7 0.72 0.75 1" />
      <geom class="visual" type="capsule" size="0.01035 0.039051" pos="0 0.025 0.03" quat="0.94027158 0.34042526 0 0" rgba="0.7 0.72 0.75 1" />
      <geom class="visual" type="capsule" size="0.01035 0.039051" pos="0 -0.025 0.03" quat="0.94027158 -0.34042526 0 0" rgba="0.7 0.72 0.75 1" />
      <body name="left_hip_yaw_link" pos="0 0.05 0">
        <joint name="left_hip_yaw" axis="0 0 1" range="-0.7 0.7" />
        <inertial pos="0 0 0" mass="0.018" fullinertia="5.64481693e-07 5.64481693e-07 5.64481693e-07 0 0 0" />
        <geom class="collision" type="box" size="0.008 0.008 0.008" pos="0 0 0" />
        <geom class="visual" type="box" size="0.008 0.008 0.008" pos="0 0 0" rgba="0.7 0.72 0.75 1" />
        <body name="left_hip_roll_link" pos="0 0 0">
          <joint name="left_hip_roll" axis="1 0 0" range="-0.7 0.7" />
          <inertial pos="0 0 0" mass="0.018" fullinertia="5.64481693e-07 5.64481693e-07 5.64481693e-07 0 0 0" />
          <geom class="collision" type="box" size="0.008 0.008 0.008" pos="0 0 0" />
          <geom class="visual" type="box" size="0.008 0.008 0.008" pos="0 0 0" rgba="0.7 0.72 0.75 1" />
          <body name="left_thigh" pos="0 0 0">
            <joint name="left_hip_pitch" axis="0 1 0" range="-1.6 1.6" />
            <inertial pos="0 0 -0.05" mass="0.072" fullinertia="8.82002646e-05 8.82002646e-05 8.82002646e-05 0 0 0" />
            <geom class="collision" type="capsule" size="0.012 0.05" pos="0 0 -0.05" />
            <geom class="visual" type="capsule" size="0.012 0.05" pos="0 0 -0.05" rgba="0.7 0.72 0.75 1" />
            <geom class="visual" type="capsule" size="0.01035 0.05" pos="0 0 -0.05" rgba="0.7 0.72 0.75 1" />
            <body name="left_shank" pos="0 0 -0.1">
              <joint name="left_knee_pitch" axis="0 1 0" range="0 2.4" />
              <inertial pos="0 0 -0.05" mass="0.06" fullinertia="7.35002205e-05 7.35002205e-05 7.35002205e-05 0 0 0" />
              <geom class="collision" type="capsule" size="0.01 0.05" pos="0 0 -0.05" />
              <geom class="visual" type="capsule" size="0.01 0.05" pos="0 0 -0.05" rgba="0.7 0.72 0.75 1" />
              <geom class="visual" type="capsule" size="0.01035 0.05" pos="0 0 -0.05" rgba="0.7 0.72 0.75 1" />
              <body name="left_foot" pos="0 0 -0.1">
                <joint name="left_ankle_pitch" axis="0 1 0" range="-1.3 1.3" />
                <inertial pos="0.01 0 -0.02" mass="0.036" fullinertia="4.41001323e-05 4.41001323e-05 4.41001323e-05 0 0 0" />
                <geom name="left_sole" class="collision" type="box" size="0.05 0.026 0.01" pos="0.01 0 -0.02" />
                <geom class="visual" type="box" size="0.05 0.026 0.01" pos="0.01 0 -0.02" rgba="0.7 0.72 0.75 1" />
                <geom class="visual" type="capsule" size="0.01035 0.01118" pos="0.005 0 -0.01" quat="0.97324899 0 -0.22975292 0" rgba="0.7 0.72 0.75 1" />
              </body>
            </body>
          </body>
        </body>
      </body>
      <body name="right_hip_yaw_link" pos="0 -0.05 0">
        <joint name="right_hip_yaw" axis="0 0 1" range="-0.7 0.7" />
        <inertial pos="0 0 0" mass="0.018" fullinertia="5.64481693e-07 5.64481693e-07 5.64481693e-07 0 0 0" />
        <geom class="collision" type="box" size="0.008 0.008 0.008" pos="0 0 0" />
        <geom class="visual" type="box" size="0.008 0.008 0.008" pos="0 0 0" rgba="0.7 0.72 0.75 1" />
        <body name="right_hip_roll_link" pos="0 0 0">
          <joint name="right_hip_roll" axis="1 0 0" range="-0.7 0.7" />
          <inertial pos="0 0 0" mass="0.018" fullinertia="5.64481693e-07 5.64481693e-07 5.64481693e-07 0 0 0" />
          <geom class="collision" type="box" size="0.008 0.008 0.008" pos="0 0 0" />
          <geom class="visual" type="box" size="0.008 0.008 0.008" pos="0 0 0" rgba="0.7 0.72 0.75 1" />
          <body name="right_thigh" pos="0 0 0">
            <joint name="right_hip_pitch" axis="0 1 0" range="-1.6 1.6" />
            <inertial pos="0 0 -0.05" mass="0.072" fullinertia="8.82002646e-05 8.82002646e-05 8.82002646e-05 0 0 0" />
            <geom class="collision" type="capsule" size="0.012 0.05" pos="0 0 -0.05" />
            <geom class="visual" type="capsule" size="0.012 0.05" pos="0 0 -0.05" rgba="0.7 0.72 0.75 1" />
            <geom class="visual" type="capsule" size="0.01035 0.05" pos="0 0 -0.05" rgba="0.7 0.72 0.75 1" />
            <body name="right_shank" pos="0 0 -0.1">
              <joint name="right_knee_pitch" axis="0 1 0" range="0 2.4" />
              <inertial pos="0 0 -0.05" mass="0.06" fullinertia="7.35002205e-05 7.35002205e-05 7.35002205e-05 0 0 0" />
              <geom class="collision" type="capsule" size="0.01 0.05" pos="0 0 -0.05" />
              <geom class="visual" type="capsule" size="0.01 0.05" pos="0 0 -0.05" rgba="0.7 0.72 0.75 1" />
              <geom class="visual" type="capsule" size="0.01035 0.05" pos="0 0 -0.05" rgba="0.7 0.72 0.75 1" />
              <body name="right_foot" pos="0 0 -0.1">
                <joint name="right_ankle_pitch" axis="0 1 0" range="-1.3 1.3" />
                <inertial pos="0.01 0 -0.02" mass="0.036" fullinertia="4.41001323e-05 4.41001323e-05 4.41001323e-05 0 0 0" />
                <geom name="right_sole" class="collision" type="box" size="0.05 0.026 0.01" pos="0.01 0 -0.02" />
                <geom class="visual" type="box" size="0.05 0.026 0.01" pos="0.01 0 -0.02" rgba="0.7 0.72 0.75 1" />
                <geom class="visual" type="capsule" size="0.01035 0.01118" pos="0.005 0 -0.01" quat="0.97324899 0 -0.22975292 0" rgba="0.7 0.72 0.75 1" />
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
