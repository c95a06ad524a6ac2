# The bones that `olaf clips import` looks for when it is given no map, under their usual names.
# Letter case, spaces, dots, underscores and a prefix such as "mixamorig:" do not matter.
format: 1

bones:
  - {bone: [torso, hips, pelvis, base_link, body, spine], channels: torso_height}
  - bone: [torso, chest, spine2, spine1, spine, hips, pelvis, base_link, body]
    channels: [torso_yaw, torso_pitch, torso_roll]
  - {bone: [head, neck], channels: [neck_yaw, neck_pitch, neck_roll]}
  - {bone: [upper_arm.L, left_arm, left_upper_arm, arm.L], channels: [left_arm_swing, left_arm_pitch]}
  - {bone: [upper_arm.R, right_arm, right_upper_arm, arm.R], channels: [right_arm_swing, right_arm_pitch]}
  - {bone: [eye.L, left_eye], channels: [eye_pitch, left_eye_yaw]}
  - {bone: [eye.R, right_eye], channels: right_eye_yaw}
  - {bone: [eyelid, eyelids, lid.L], channels: eyelid}
  - {bone: [eyebrow, eyebrows, brow.L], channels: eyebrow}
  - {bone: jaw, channels: jaw}
