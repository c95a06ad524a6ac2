# shellcheck shell=bash
# With Jazzy sourced and the workspace built, source this to use `ros2 launch`, `ros2 run` and rqt.
# Those run on the system's Python, which must also see the packages of .venv.

_olaf=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [ -e "$_olaf/.venv/uses-jazzy" ] && [ -e "$_olaf/install/local_setup.bash" ]; then
    # shellcheck source=/dev/null
    source "$_olaf/install/local_setup.bash"
    PYTHONPATH=$(echo "$_olaf"/.venv/lib/python3*/site-packages)${PYTHONPATH:+:$PYTHONPATH}
    export PYTHONPATH PATH=$_olaf/install/olaf_bringup/lib/olaf_bringup:$PATH  # for `olaf`
    unset _olaf
else
    unset _olaf
    echo "olaf: source Jazzy and run tools/olaf once, which builds the workspace" >&2
    return 2
fi
