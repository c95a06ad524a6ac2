"""The parts that any character may have, by which one clip serves many."""

NECK = ("neck_roll", "neck_pitch", "neck_yaw")  # the head's turn on the torso, in rad
EYES = ("eye_pitch", "left_eye_yaw", "right_eye_yaw")  # rad, down and left
EYELID, SHUT = "eyelid", 1.4  # 0 is open
JAW, LOUDEST = "jaw", 0.45  # 0 is shut
ARMS = tuple(f"{side}_arm_{way}" for side in ("left", "right") for way in ("swing", "pitch"))
FACE = (*EYES, EYELID, "eyebrow", JAW, *ARMS)
ROLES = NECK + FACE
