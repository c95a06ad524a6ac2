"""`olaf thermal fit`: from a log of one actuator to its thermal parameters."""
