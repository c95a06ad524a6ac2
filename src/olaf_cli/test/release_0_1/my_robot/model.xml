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
      <default class="snow"><geom rgba="0.93 0.95 0.99 1"/></default>
      <default class="white"><geom rgba="1 1 1 1"/></default>
      <default class="ice"><geom rgba="0.66 0.77 0.92 1"/></default>
      <default class="mouth"><geom rgba="0.13 0.12 0.22 1"/></default>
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
      <!-- The lowest snowball is the soft skirt: it hangs below what collides, and hides the legs. -->
      <geom class="snow" type="sphere" pos="0 0 -0.03" size="0.19"/>
      <geom class="snow" type="sphere" pos="0 0 0.19" size="0.118"/>
      <geom class="coal" type="sphere" pos="0.1099 0 0.2054" size="0.022"/>
      <geom class="coal" type="sphere" pos="0.1552 0 0.067" size="0.022"/>
      <geom class="coal" type="sphere" pos="0.182 0 -0.0109" size="0.022"/>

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
                  <geom class="snow" type="capsule" fromto="-0.026 0 -0.007 0.026 0 -0.007" size="0.048"/>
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
                  <geom class="snow" type="capsule" fromto="-0.026 0 -0.007 0.026 0 -0.007" size="0.048"/>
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
          <geom class="twig" type="capsule" fromto="0 0 0 -0.008 0.095 -0.027" size="0.0085"/>
          <geom class="twig" type="capsule" fromto="-0.008 0.095 -0.027 0 0.175 -0.0615" size="0.0075"/>
          <geom class="twig" type="capsule" fromto="-0.008 0.095 -0.027 -0.014 0.109 -0.011" size="0.004"/>
          <geom class="twig" type="capsule" fromto="0 0.175 -0.0615 0.012 0.187 -0.0315" size="0.005"/>
          <geom class="twig" type="capsule" fromto="0 0.175 -0.0615 0.004 0.221 -0.0515" size="0.005"/>
          <geom class="twig" type="capsule" fromto="0 0.175 -0.0615 0 0.222 -0.0815" size="0.005"/>
          <geom class="twig" type="capsule" fromto="0 0.175 -0.0615 0.004 0.197 -0.0995" size="0.005"/>
        </body>
      </body>

      <body name="right_shoulder" pos="0 -0.11 0.21">
        <joint name="right_arm_swing" axis="0 0 1" range="-0.9 1.2"/>
        <inertial pos="0 0 0" mass="0.02" diaginertia="0.00001 0.00001 0.00001"/>
        <body name="right_arm">
          <joint name="right_arm_pitch" axis="-1 0 0" range="-0.6 1.4"/>
          <inertial pos="0 -0.1 -0.035" mass="0.06" diaginertia="0.0003 0.00004 0.0003"/>
          <geom name="right_arm" class="collision" type="capsule" fromto="0 0 0 0 -0.2 -0.07" size="0.008"/>
          <geom class="twig" type="capsule" fromto="0 0 0 -0.008 -0.095 -0.027" size="0.0085"/>
          <geom class="twig" type="capsule" fromto="-0.008 -0.095 -0.027 0 -0.175 -0.0615" size="0.0075"/>
          <geom class="twig" type="capsule" fromto="-0.008 -0.095 -0.027 -0.014 -0.109 -0.011" size="0.004"/>
          <geom class="twig" type="capsule" fromto="0 -0.175 -0.0615 0.012 -0.187 -0.0315" size="0.005"/>
          <geom class="twig" type="capsule" fromto="0 -0.175 -0.0615 0.004 -0.221 -0.0515" size="0.005"/>
          <geom class="twig" type="capsule" fromto="0 -0.175 -0.0615 0 -0.222 -0.0815" size="0.005"/>
          <geom class="twig" type="capsule" fromto="0 -0.175 -0.0615 0.004 -0.197 -0.0995" size="0.005"/>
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
            <!-- Skull, upper lip and cheeks. Their lower edge is the top of the smile. -->
            <geom class="snow" type="sphere" pos="0.016 0 0.155" size="0.112"/>
            <geom class="snow" type="sphere" pos="0.06 0 0.138" size="0.081"/>
            <geom class="snow" type="sphere" pos="0.078 0.05 0.143" size="0.044"/>
            <geom class="snow" type="sphere" pos="0.078 -0.05 0.143" size="0.044"/>
            <geom class="carrot" type="capsule" fromto="0.134 0 0.154 0.148 0 0.1547" size="0.021"/>
            <geom class="carrot" type="capsule" fromto="0.148 0 0.1547 0.166 0 0.1557" size="0.018"/>
            <geom class="carrot" type="capsule" fromto="0.166 0 0.1557 0.1819 0 0.1565" size="0.0148"/>
            <geom class="carrot" type="capsule" fromto="0.1819 0 0.1565 0.1969 0 0.1573" size="0.0115"/>
            <geom class="carrot" type="capsule" fromto="0.1969 0 0.1573 0.2109 0 0.158" size="0.0082"/>
            <geom class="carrot" type="capsule" fromto="0.2109 0 0.158 0.2229 0 0.1587" size="0.005"/>
            <!-- The tip of the middle hair makes him 0.887 m tall. -->
            <geom class="twig" type="capsule" fromto="0.015 0 0.26 0.01 0 0.2985" size="0.0035"/>
            <geom class="twig" type="capsule" fromto="0.0125 0 0.279 0.022 0.011 0.294" size="0.0025"/>
            <geom class="twig" type="capsule" fromto="0.012 0.01 0.26 0.004 0.026 0.284" size="0.0033"/>
            <geom class="twig" type="capsule" fromto="0.004 0.026 0.284 -0.004 0.046 0.292" size="0.0028"/>
            <geom class="twig" type="capsule" fromto="0.012 -0.01 0.26 0.002 -0.024 0.283" size="0.0033"/>
            <geom class="twig" type="capsule" fromto="0.002 -0.024 0.283 -0.01 -0.04 0.295" size="0.0028"/>
            <body name="eyes" pos="0.11 0 0.2">
              <joint name="eye_pitch" axis="0 1 0" range="-0.45 0.45"/>
              <inertial pos="0 0 0" mass="0.02" diaginertia="0.00002 0.00001 0.00002"/>
              <body name="left_eye" pos="0 0.032 0">
                <joint name="left_eye_yaw" axis="0 0 1" range="-0.6 0.6"/>
                <inertial pos="0 0 0" mass="0.02" diaginertia="0.00001 0.00001 0.00001"/>
                <geom class="white" type="sphere" size="0.028"/>
                <geom class="coal" type="sphere" pos="0.007 -0.0004 0.0002" size="0.0223"/>
                <geom class="white" type="sphere" pos="0.0259 0.0032 0.006" size="0.0032"/>
              </body>
              <body name="right_eye" pos="0 -0.032 0">
                <joint name="right_eye_yaw" axis="0 0 1" range="-0.6 0.6"/>
                <inertial pos="0 0 0" mass="0.02" diaginertia="0.00001 0.00001 0.00001"/>
                <geom class="white" type="sphere" size="0.028"/>
                <geom class="coal" type="sphere" pos="0.007 0.0004 0.0002" size="0.0223"/>
                <geom class="white" type="sphere" pos="0.0254 0.0059 0.006" size="0.0032"/>
              </body>
            </body>
            <body name="eyelids" pos="0.11 0 0.2">
              <joint name="eyelid" axis="0 1 0" range="-0.3 1.4"/>
              <inertial pos="0 0 0" mass="0.02" diaginertia="0.00002 0.00001 0.00002"/>
              <!-- A lid is a ball just off the eye's centre, so it covers half; a disc draws its lash. -->
              <geom class="ice" type="sphere" pos="-0.0038 0.032 0.0032" size="0.029"/>
              <geom class="coal" type="cylinder" fromto="0.0008 0.032 -0.0006 -0.0008 0.032 0.0006" size="0.0298"/>
              <geom class="ice" type="sphere" pos="-0.0038 -0.032 0.0032" size="0.029"/>
              <geom class="coal" type="cylinder" fromto="0.0008 -0.032 -0.0006 -0.0008 -0.032 0.0006" size="0.0298"/>
            </body>
            <body name="eyebrows" pos="0.05 0 0.2">
              <joint name="eyebrow" axis="0 -1 0" range="-0.2 0.3"/>
              <inertial pos="0.04 0 0.04" mass="0.02" diaginertia="0.00002 0.00001 0.00002"/>
              <geom class="twig" type="capsule" fromto="0.049 0.017 0.046 0.043 0.036 0.046" size="0.0045"/>
              <geom class="twig" type="capsule" fromto="0.043 0.036 0.046 0.038 0.055 0.035" size="0.004"/>
              <geom class="twig" type="capsule" fromto="0.049 -0.017 0.046 0.043 -0.036 0.046" size="0.0045"/>
              <geom class="twig" type="capsule" fromto="0.043 -0.036 0.046 0.038 -0.055 0.035" size="0.004"/>
            </body>
            <body name="jaw_link" pos="0.02 0 0.11">
              <joint name="jaw" axis="0 1 0" range="-0.05 0.6"/>
              <inertial pos="0.04 0 -0.03" mass="0.08" diaginertia="0.0001 0.0001 0.00015"/>
              <!-- The mouth is a dark ball just proud of the chin; opening draws it out from under the lip. -->
              <geom class="snow" type="sphere" pos="0.01 0 -0.005" size="0.098"/>
              <geom class="mouth" type="sphere" pos="0.0306 0 0.0033" size="0.0838"/>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
