"""From a box of servos to a robot that may be armed: scan, wire, calibrate, verify and identify."""
