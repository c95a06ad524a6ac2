# A sound of a clip, announced as the clip starts.

std_msgs/Header header  # when it is to be heard, on the clock of the ticks
string name             # a sound of the character; empty withdraws every cue before this one
