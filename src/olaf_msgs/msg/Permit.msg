# What the supervisor allows. Sent every tick, so that silence withdraws it.

std_msgs/Header header
bool drive  # drivers may follow targets; otherwise they damp
bool walk   # the policy may walk; otherwise it stands
bool rest   # the policy is to sit him down and fade the gains
