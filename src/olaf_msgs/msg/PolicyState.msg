# Which policy made this tick's targets.

std_msgs/Header header
bool walking
bool rested  # a rest has run to its end
bool armed   # a stand-up has run to its end, and the standing policy balances him
bool lifted  # his feet carry no weight
string unready  # why he cannot be stood up from this pose, or why the stand-up failed
