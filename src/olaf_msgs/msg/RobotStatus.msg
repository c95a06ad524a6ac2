# What the robot is doing. Latched, and published whenever it changes.

string OFF="off"
string ARMING="arming"
string STANDING="standing"
string WALKING="walking"
string RESTING="resting"
string FAULT="fault"

std_msgs/Header header
string mode    # one of the constants above
string reason  # why, in words for the operator; empty when there is nothing to explain
string skill   # the one that balances him, such as "stand" or "walk"; empty while none does
bool upright   # he is on his feet and takes commands: the mode is standing or walking
bool awaits_confirmation  # he is off, and only confirm_pose stands in the way of arming
bool alarm     # he must rest but cannot sit, so a person has to take hold of him now
bool blocked  # something is in his way, and he has stopped pressing against it
string gait   # that he walks in, or would
uint32 stops  # goes up by one with each `stop`, which is otherwise not seen while he stands
