# shellcheck shell=bash
# With Jazzy sourced, source this to use `ros2 launch` on the workspace that tools/olaf built.

_olaf=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build/linked/install/local_setup.bash
if [ -e "$_olaf" ]; then
    # shellcheck source=/dev/null
    source "$_olaf"
    unset _olaf
else
    unset _olaf
    echo "olaf: source Jazzy and run tools/olaf once, which builds the workspace" >&2
    return 2
fi
