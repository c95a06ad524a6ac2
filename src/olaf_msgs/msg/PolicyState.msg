# Which policy made this tick's targets.

std_msgs/Header header
bool walking
bool rested  # a rest has run to its end
