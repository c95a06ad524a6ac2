# How the mouth moves for the sound to come. It replaces the one before.

std_msgs/Header header  # the moment of the first value, on the clock of the ticks
float32[] openness      # from 0 to 1, one value a tick; empty is silence
