# Set points for the drives' PD loops. The arrays follow `name`, which may be in any order.
# They ask for the torque kp (position - angle) + kd (velocity - speed) + effort.

std_msgs/Header header  # the stamp of the state that these answer
string[] name
float64[] position  # rad
float64[] kp        # N m/rad; zero is damping, with no velocity or effort
float64[] kd        # N m s/rad
float64[] velocity  # rad/s; may be empty, for zeros
float64[] effort    # N m of feed-forward torque; may be empty, for zeros
