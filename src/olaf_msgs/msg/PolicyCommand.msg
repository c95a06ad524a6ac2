# What the animation asks of the policies.

std_msgs/Header header
bool walk
float64[3] velocity  # forward and left in m/s, turn in rad/s; used while walking
float64[4] torso     # roll, pitch and yaw in rad, height offset in m; used while standing
string[] neck_name
float64[] neck_position  # rad
string gait              # to walk in; empty for the one that he was started with
float64[] footwork       # this tick of a whole-body clip, as olaf_core.signals.FRAME lays it out; or empty
