"""`olaf gait edit`: author a gait in the browser. It needs no ROS graph and no policy."""
