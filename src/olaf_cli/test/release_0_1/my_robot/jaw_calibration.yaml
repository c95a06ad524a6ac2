# Written by `olaf show calibrate-jaw`. The torque that holds the jaw at q rad is
# c0 + c1 × q + c_cos × cos q, in N·m.
format: 1
joint: jaw
c0: 1.705041
c1: 0.957347
c_cos: -1.587653
