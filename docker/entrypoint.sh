#!/usr/bin/env bash
# Run a command with Jazzy and the workspace sourced.
# shellcheck source=/dev/null
source /opt/ros/jazzy/setup.bash
if [ -e /opt/olaf/install/setup.bash ]; then source /opt/olaf/install/setup.bash; fi

# The command gets the same signals, and decides when to end.
trap : INT TERM
"$@"
status=$?
# The kernel kills every process of a container that ends. If the command was killed, the drivers
# and their guardians need this moment to stop the motors.
if [ "$status" != 0 ]; then sleep 2; fi
exit "$status"
