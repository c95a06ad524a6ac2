# What the animation engine can play and is playing. Latched, and published when it changes.

std_msgs/Header header
string[] clips
string playing  # empty between clips
