# shellcheck shell=bash
# Sourced by the scripts beside it. `prepare EXTRA...` makes .venv current and activates it.
# Progress goes to standard error, which leaves standard output to the command that follows.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
# With no ROS install, every build of the messages uses these two, and so compiles only what changed.
builder=$root/build/tools-venv
build_base=$root/build/packages
# On Jazzy these scripts build with symbolic links, apart from a user's own `colcon build`.
linked=$root/build/linked

refuse() {
    echo "olaf: $*" >&2
    exit 2
}

on_jazzy() {
    [ "${ROS_DISTRO:-}" = jazzy ]
}

find_python() {
    local candidate
    for candidate in ${PYTHON:-python3 python3.12 python3.11}; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' \
            2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    refuse "needs Python 3.11 or 3.12, and tried ${PYTHON:-python3}; set PYTHON to one of them"
}

check_build_tools() {
    command -v g++ >/dev/null || refuse "needs g++ to build its messages (apt install g++)"
    "$1" -c 'import os, sys, sysconfig as s; sys.exit(not os.path.exists(s.get_path("include") + "/Python.h"))' ||
        refuse "needs Python's headers to build its messages (apt install python3-dev)"
}

create_venv() {
    local python options=()
    python=$(find_python)
    if on_jazzy; then
        options=(--system-site-packages)
    elif [ "$(uname -sm)" != "Linux x86_64" ]; then
        refuse "ROS 2 wheels exist for x86-64 Linux only; install ROS 2 Jazzy and source it first"
    fi
    if ! "$python" -m venv "${options[@]}" "$venv"; then
        rm -f "$venv/bin/pip"
        refuse "could not create $venv (apt install python3-venv)"
    fi
    if on_jazzy; then touch "$venv/uses-jazzy"; fi
}

pins() {
    cat "$root/pyproject.toml" "$root/constraints.txt"
}

pip_install() {
    # Given as variables, the constraints also reach pip's isolated build.
    (cd "$root" && PIP_CONSTRAINT=constraints.txt PIP_BUILD_CONSTRAINT=constraints.txt \
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@")
}

# requirements base|build|EXTRA: one a line, from pyproject.toml.
requirements() {
    "$venv/bin/python" - "$root/pyproject.toml" "$1" <<'PY'
import sys, tomllib
with open(sys.argv[1], "rb") as stream:
    file = tomllib.load(stream)
groups = {"base": file["project"]["dependencies"], "build": file["build-system"]["requires"]}
print(*(groups | file["project"]["optional-dependencies"])[sys.argv[2]], sep="\n")
PY
}

install_base() {
    if on_jazzy; then
        pip_install -r <(requirements base | grep -v '^ros-jazzy-')
    else
        pip_install -r <(requirements base)
    fi
}

install_builder() {
    pip_install -r <(requirements build) cmake ninja
}

# The message generators need an older setuptools, so they are kept apart from .venv.
# For the rest of this shell, `venv` is the builder, and any other build waits.
use_builder() {
    venv=$builder
    mkdir -p "$root/build"
    exec 8>"$builder.lock"
    flock 8
    [ -x "$venv/bin/pip" ] || create_venv
    refresh builder "installing the message generators" < <(pins)
    export PATH=$venv/bin:$PATH
}

# build_distribution wheel|editable FOLDER: leaves one wheel there.
build_distribution() (
    use_builder
    cd "$root" || exit
    mkdir -p "$2"
    rm -f "$2"/olaf-*.whl
    if ! SKBUILD_BUILD_DIR=$build_base/olaf_msgs CMAKE_GENERATOR=Ninja "$venv/bin/python3" -c \
        "import sys, scikit_build_core.build as backend; backend.build_$1(sys.argv[1])" "$2" \
        >"$2/log" 2>&1; then
        cat "$2/log" >&2
        exit 1
    fi
)

install_workspace() {
    check_build_tools "$venv/bin/python"
    if on_jazzy; then
        # Run by this Python, colcon writes executables that see the packages of .venv.
        mkdir -p "$linked"
        touch "$root/build/COLCON_IGNORE"
        (cd "$root" && "$venv/bin/python" -m colcon build --base-paths src --symlink-install \
            --build-base "$linked/build" --install-base "$linked/install")
    else
        build_distribution editable "$root/build/editable"
        pip_install --no-deps --force-reinstall "$root"/build/editable/olaf-*.whl
    fi
}

install_dev() {
    pip_install -r <(requirements dev)
}

install_direct() {
    pip_install -r <(requirements direct)
}

install_dashboard() {
    # rqt needs the system's own PyQt5, and PyPI has none for Arm.
    if on_jazzy; then
        pip_install -r <(requirements dashboard | grep -v '^PyQt5')
    else
        pip_install -r <(requirements dashboard)
    fi
}

install_train() {
    # PyPI's PyTorch brings several GB of CUDA that training never uses, so it is the last resort.
    local cpu
    cpu=$(requirements train | grep '^torch==')+cpu
    pip_install --no-deps "$cpu" 2>/dev/null ||
        pip_install --no-deps --index-url https://download.pytorch.org/whl/cpu "$cpu" ||
        echo "olaf: found no CPU build of PyTorch, so taking the default one"
    # PyTorch brings setuptools, and from version 80 that breaks colcon's --symlink-install.
    pip_install -r <(requirements train; if on_jazzy; then echo 'setuptools<80'; fi)
}

# refresh PART MESSAGE: run install_PART if standard input differs from the last time it ran.
refresh() {
    local stamp=$venv/installed-$1 digest
    digest=$(sha256sum)
    if [ "$(cat "$stamp" 2>/dev/null)" != "$digest" ]; then
        echo "olaf: $2"
        "install_$1"
        echo "$digest" >"$stamp"
    fi
}

update_dependencies() {
    [ -x "$venv/bin/pip" ] || create_venv
    if [ "$(on_jazzy && echo yes)" != "$([ -e "$venv/uses-jazzy" ] && echo yes)" ]; then
        refuse "$venv was made for the other kind of ROS 2 (wheels or a sourced Jazzy); delete it"
    fi
    refresh base "installing dependencies into .venv" < <(pins)
}

update_extras() {
    local extra
    for extra in "$@"; do
        refresh "$extra" "installing the $extra extra" < <(pins)
    done
}

update() {
    update_dependencies
    refresh workspace "building the messages, which takes two to five minutes the first time" < <(
        echo "$root"
        cat "$root"/pyproject.toml "$root"/src/olaf_msgs/{CMakeLists.txt,*/*}
        if on_jazzy; then cat "$root"/src/*/{package.xml,setup.py}; echo "$linked"; fi
    )
    update_extras "$@"
}

prepare() {
    # A shell or test that already runs under the wheels must not hide them from a new Python.
    unset _ROS_WHEELS_BOOTSTRAP_COMPLETE
    (flock 9; update "$@") 9<"$root/tools/environment.sh" >&2
    export PATH=$venv/bin:$PATH
    if on_jazzy; then
        set +u
        # shellcheck source=/dev/null
        source "$linked/install/local_setup.bash"
        set -u
        # Jazzy's launch_testing plugins use a hook argument that pytest 9 has dropped.
        export PYTEST_ADDOPTS="-p no:launch_testing -p no:launch_ros ${PYTEST_ADDOPTS:-}"
    fi
}
