"""The simulated robot: physics, actuators and sensors."""
