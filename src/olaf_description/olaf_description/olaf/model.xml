<!--
Olaf, the one source of both MJCF and URDF. The paper gives 25 joints, 14.9 kg, 88.7 cm and the
asymmetric legs. Every other dimension, mass, inertia and range here is ours, and so is the look.

The legs are the same parts turned round, not mirrored: the left knee bends forward and has its
hip-roll actuator at the rear; the right is the opposite. Geoms of group 2 are only seen, and
geoms of group 3 only collide. Armature and friction come from character.yaml.
-->
<mujoco model="olaf">
  <compiler angle="radian" inertiafromgeom="false"/>
  <default>
    <default class="collision"><geom group="3"/></default>
    <default class="visual">
      <geom group="2" contype="0" conaffinity="0"/>
      <default class="snow"><geom rgba="0.96 0.97 1 1"/></default>
      <default class="coal"><geom rgba="0.08 0.08 0.09 1"/></default>
      <default class="twig"><geom rgba="0.35 0.22 0.12 1"/></default>
      <default class="carrot"><geom rgba="0.95 0.45 0.08 1"/></default>
    </default>
  </default>
  <worldbody>
    <body name="base_link" pos="0 0 0.325">
      <freejoint name="root"/>
      <inertial pos="-0.008 0 0.09" mass="5.74" diaginertia="0.07 0.065 0.055"/>
      <site name="imu_link" pos="0 0 0.05"/>
      <geom name="skirt" class="collision" type="cylinder" pos="0 0 -0.045" size="0.16 0.125"/>
      <geom name="chest" class="collision" type="sphere" pos="0 0 0.19" size="0.12"/>
      <geom class="snow" type="sphere" pos="0 0 0" size="0.19"/>
      <geom class="snow" type="sphere" pos="0 0 0.19" size="0.12"/>

      <body name="left_hip_yaw_link" pos="0 0.085 0">
        <joint name="left_hip_yaw" axis="0 0 1" range="-0.7 0.7"/>
        <inertial pos="-0.06 0 0.01" mass="0.6" diaginertia="0.0007 0.0006 0.0006"/>
        <body name="left_hip_roll_link">
          <joint name="left_hip_roll" axis="1 0 0" range="-0.6 0.6"/>
          <inertial pos="0 0 0" mass="0.6" diaginertia="0.0005 0.0007 0.0005"/>
          <body name="left_thigh">
            <joint name="left_hip_pitch" axis="0 1 0" range="-1.6 0.7"/>
            <inertial pos="0 0 -0.06" mass="0.75" diaginertia="0.0018 0.0019 0.0006"/>
            <body name="left_shank" pos="0 0 -0.135">
              <joint name="left_knee" axis="0 1 0" range="0.05 2.4"/>
              <inertial pos="0 0 -0.05" mass="0.65" diaginertia="0.0014 0.0015 0.0005"/>
              <geom name="left_shank" class="collision" type="capsule" fromto="0 0 0 0 0 -0.11" size="0.03"/>
              <geom class="snow" type="capsule" fromto="0 0 -0.05 0 0 -0.135" size="0.036"/>
              <body name="left_ankle_link" pos="0 0 -0.135">
                <joint name="left_ankle_pitch" axis="0 1 0" range="-1.4 0.8"/>
                <inertial pos="0 0 0" mass="0.1" diaginertia="0.00005 0.00005 0.00005"/>
                <body name="left_foot">
                  <joint name="left_ankle_roll" axis="1 0 0" range="-0.6 0.6"/>
                  <inertial pos="0 0 -0.03" mass="0.35" diaginertia="0.0003 0.0006 0.0007"/>
                  <geom name="l_sole" class="collision" type="box" pos="0 0 -0.035" size="0.0675 0.045 0.02"/>
                  <geom class="snow" type="capsule" fromto="-0.018 0 -0.003 0.018 0 -0.003" size="0.052"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>

      <body name="right_hip_yaw_link" pos="0 -0.085 0">
        <joint name="right_hip_yaw" axis="0 0 1" range="-0.7 0.7"/>
        <inertial pos="0.06 0 0.01" mass="0.6" diaginertia="0.0007 0.0006 0.0006"/>
        <body name="right_hip_roll_link">
          <joint name="right_hip_roll" axis="1 0 0" range="-0.6 0.6"/>
          <inertial pos="0 0 0" mass="0.6" diaginertia="0.0005 0.0007 0.0005"/>
          <body name="right_thigh">
            <joint name="right_hip_pitch" axis="0 1 0" range="-0.7 1.6"/>
            <inertial pos="0 0 -0.06" mass="0.75" diaginertia="0.0018 0.0019 0.0006"/>
            <body name="right_shank" pos="0 0 -0.135">
              <joint name="right_knee" axis="0 1 0" range="-2.4 -0.05"/>
              <inertial pos="0 0 -0.05" mass="0.65" diaginertia="0.0014 0.0015 0.0005"/>
              <geom name="right_shank" class="collision" type="capsule" fromto="0 0 0 0 0 -0.11" size="0.03"/>
              <geom class="snow" type="capsule" fromto="0 0 -0.05 0 0 -0.135" size="0.036"/>
              <body name="right_ankle_link" pos="0 0 -0.135">
                <joint name="right_ankle_pitch" axis="0 1 0" range="-0.8 1.4"/>
                <inertial pos="0 0 0" mass="0.1" diaginertia="0.00005 0.00005 0.00005"/>
                <body name="right_foot">
                  <joint name="right_ankle_roll" axis="1 0 0" range="-0.6 0.6"/>
                  <inertial pos="0 0 -0.03" mass="0.35" diaginertia="0.0003 0.0006 0.0007"/>
                  <geom name="r_sole" class="collision" type="box" pos="0 0 -0.035" size="0.0675 0.045 0.02"/>
                  <geom class="snow" type="capsule" fromto="-0.018 0 -0.003 0.018 0 -0.003" size="0.052"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>

      <body name="left_shoulder" pos="0 0.11 0.21">
        <joint name="left_arm_swing" axis="0 0 -1" range="-0.9 1.2"/>
        <inertial pos="0 0 0" mass="0.02" diaginertia="0.00001 0.00001 0.00001"/>
        <body name="left_arm">
          <joint name="left_arm_pitch" axis="1 0 0" range="-0.6 1.4"/>
          <inertial pos="0 0.1 -0.035" mass="0.06" diaginertia="0.0003 0.00004 0.0003"/>
          <geom name="left_arm" class="collision" type="capsule" fromto="0 0 0 0 0.2 -0.07" size="0.008"/>
          <geom class="twig" type="capsule" fromto="0 0 0 0 0.2 -0.07" size="0.008"/>
        </body>
      </body>

      <body name="right_shoulder" pos="0 -0.11 0.21">
        <joint name="right_arm_swing" axis="0 0 1" range="-0.9 1.2"/>
        <inertial pos="0 0 0" mass="0.02" diaginertia="0.00001 0.00001 0.00001"/>
        <body name="right_arm">
          <joint name="right_arm_pitch" axis="-1 0 0" range="-0.6 1.4"/>
          <inertial pos="0 -0.1 -0.035" mass="0.06" diaginertia="0.0003 0.00004 0.0003"/>
          <geom name="right_arm" class="collision" type="capsule" fromto="0 0 0 0 -0.2 -0.07" size="0.008"/>
          <geom class="twig" type="capsule" fromto="0 0 0 0 -0.2 -0.07" size="0.008"/>
        </body>
      </body>

      <body name="neck_yaw_link" pos="0 0 0.29">
        <joint name="neck_yaw" axis="0 0 1" range="-1.1 1.1"/>
        <inertial pos="0 0 0" mass="0.25" diaginertia="0.0002 0.0002 0.0002"/>
        <body name="neck_pitch_link">
          <joint name="neck_pitch" axis="0 1 0" range="-0.85 0.95"/>
          <inertial pos="0 0 0" mass="0.25" diaginertia="0.0002 0.0002 0.0002"/>
          <body name="head">
            <joint name="neck_roll" axis="1 0 0" range="-0.55 0.55"/>
            <inertial pos="0.0147 0 0.161" mass="2.22" diaginertia="0.017 0.018 0.013"/>
            <site name="gaze" pos="0.11 0 0.2"/>
            <geom name="head" class="collision" type="sphere" pos="0.02 0 0.15" size="0.12"/>
            <geom class="snow" type="sphere" pos="0.02 0 0.15" size="0.12"/>
            <geom class="twig" type="capsule" fromto="0.01 0 0.26 0.01 0 0.298" size="0.004"/>
            <body name="eyes" pos="0.11 0 0.2">
              <joint name="eye_pitch" axis="0 1 0" range="-0.45 0.45"/>
              <inertial pos="0 0 0" mass="0.02" diaginertia="0.00002 0.00001 0.00002"/>
              <body name="left_eye" pos="0 0.032 0">
                <joint name="left_eye_yaw" axis="0 0 1" range="-0.6 0.6"/>
                <inertial pos="0 0 0" mass="0.02" diaginertia="0.00001 0.00001 0.00001"/>
                <geom class="snow" type="sphere" size="0.028"/>
                <geom class="coal" type="sphere" pos="0.018 0 0" size="0.013"/>
              </body>
              <body name="right_eye" pos="0 -0.032 0">
                <joint name="right_eye_yaw" axis="0 0 1" range="-0.6 0.6"/>
                <inertial pos="0 0 0" mass="0.02" diaginertia="0.00001 0.00001 0.00001"/>
                <geom class="snow" type="sphere" size="0.028"/>
                <geom class="coal" type="sphere" pos="0.018 0 0" size="0.013"/>
              </body>
            </body>
            <body name="eyelids" pos="0.11 0 0.2">
              <joint name="eyelid" axis="0 1 0" range="-0.3 1.4"/>
              <inertial pos="0 0 0" mass="0.02" diaginertia="0.00002 0.00001 0.00002"/>
            </body>
            <body name="eyebrows" pos="0.05 0 0.2">
              <joint name="eyebrow" axis="0 -1 0" range="-0.2 0.3"/>
              <inertial pos="0.04 0 0.04" mass="0.02" diaginertia="0.00002 0.00001 0.00002"/>
            </body>
            <body name="jaw_link" pos="0.02 0 0.11">
              <joint name="jaw" axis="0 1 0" range="-0.05 0.6"/>
              <inertial pos="0.04 0 -0.03" mass="0.08" diaginertia="0.0001 0.0001 0.00015"/>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
