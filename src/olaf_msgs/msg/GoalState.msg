# What became of the newest `goal_pose` or `goal_path`. Latched, and published when it changes.

string WALKING="walking"
string ARRIVED="arrived"
string ENDED="ended"

std_msgs/Header header  # the stamp that its sender gave the goal, by which the sender knows it
string state      # one of the constants above; empty before the first goal
string reason     # why it was refused or cut short, in words for the operator
float64[] points  # x and y of each point of the route, in odom, from where he set off
float64 heading   # rad in odom, to end with
