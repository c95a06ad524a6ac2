# Where the animation wants the show functions: joint angles, before any linkage.

std_msgs/Header header
string[] name
float64[] position  # rad
