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
