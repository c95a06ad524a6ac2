# What the operator asks for in one tick, whichever device it came from.

std_msgs/Header header
float64[3] velocity  # forward and left in m/s, turn in rad/s; within the character's ranges
bool walk            # walk even at zero velocity; any other velocity walks by itself
# Sticks, from -1 to 1, as shares of the character's reach:
float64[4] posture  # torso roll, pitch, yaw and height, signed as in PolicyCommand
float64[2] gaze     # left and up
float64 head_roll
# A button is repeated in every tick, so that a lost message does not lose it:
uint32 presses  # goes up by one with each press
string clip     # of the newest press: the clip to play, or empty to cancel
string gait  # to walk in; empty for the one that he was started with
