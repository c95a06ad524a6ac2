# What one driver read from its actuators. The arrays follow `name`, which may be in any order.

std_msgs/Header header
uint32 epoch  # changes when the driver starts afresh: earlier states then say nothing of this one
string[] name
float64[] position     # rad
float64[] velocity     # rad/s
float64[] effort       # N m, as the drives report it
float64[] temperature  # degrees Celsius
