# How a driver and its actuators are. Sent every tick on `drivers`, so that silence is a death.

std_msgs/Header header
string name        # of the driver's node
bool carries_body  # it drives body joints, so that he cannot stand without it
bool powered       # it is following targets
string[] unready   # why it may not be armed, each in words for the operator
string fault       # what made it damp; latched until the supervisor's reset
string[] dropped   # show actuators that have dropped out, each with its cause
float64 voltage    # V, the lowest that its actuators report; NaN if none does
