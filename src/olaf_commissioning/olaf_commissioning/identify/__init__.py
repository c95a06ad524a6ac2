"""`olaf identify`: measuring an actuator, so that simulation and training match it."""
