"""`olaf replay`. It is here because it needs the cores of several packages, and ROS types."""
