# Which skill made this tick's targets, and how far arming or resting has come.

std_msgs/Header header
bool walking  # the skill takes steps
bool rested   # a rest has run to its end
bool armed    # a stand-up has run to its end, and a skill balances him
bool lifted   # his feet carry no weight
string unready  # why he cannot be stood up from this pose, or why the stand-up failed
string skill    # its name
string remark   # why he does what nobody asked for, in words for the operator
string unfit    # why the policies must not drive a real robot; empty if they may
bool blocked    # he is getting nowhere, and has stopped pressing on
string gait     # that he walks in, or would
float64 phase   # of the gait's cycle, from 0 to 1
float64[3] velocity  # the command as it is being carried out: forward, left and turn
string failure  # why the controller cannot go on, so that he must rest; empty if it can
bool can_rise   # he could begin to get up from the floor, or is still trying to
string cannot_rise  # why not
string rise_unfit   # why a real robot must not play his motions for that; empty if it may
bool risen      # he is powered, and past any getting up from the floor
