# Whether he performs on his own. Latched, and published when it changes.

std_msgs/Header header
string[] moods  # that the model knows
string mood     # the one that he is in; empty while autonomy is off
string remark   # why he stands or was switched off, in words for the operator; may be empty
