# What the operator asks for in one tick, whichever device it came from.

std_msgs/Header header
float64[3] velocity  # forward and left in m/s, turn in rad/s; within the character's ranges
