# What the supervisor allows. Sent every tick, so that silence withdraws it.

std_msgs/Header header
bool drive  # drivers may follow targets; otherwise they damp
bool walk   # the policy may walk; otherwise it stands
bool rest   # the policy is to sit him down and fade the gains
bool arm    # the policy is to stand him up from the pose that it measures
uint32 resets  # goes up by one with each reset; a driver then clears its fault
bool rise   # with arm: he is to get up from the floor first
