# Which policy made this tick's targets.

std_msgs/Header header
bool walking
