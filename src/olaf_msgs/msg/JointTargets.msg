# Set points for the drives' PD loops. The arrays follow `name`, which may be in any order.

std_msgs/Header header  # the stamp of the state that these answer
string[] name
float64[] position  # rad
float64[] kp        # N m/rad; zero is damping
float64[] kd        # N m s/rad
