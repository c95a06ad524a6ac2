name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  wheels:
    name: Every check, on ROS 2 from PyPI
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # Gazebo runs only in a network namespace of its own, with nothing but loopback.
      options: --init --shm-size=256m --cap-add SYS_ADMIN --cap-add NET_ADMIN
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run

  jazzy:
    name: The checks and the launch files, on Jazzy
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      IN_IMAGE: docker run --rm --shm-size=256m
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Build the images
        run: docker compose -f docker/compose.yaml --profile robot build
      - name: Resolve every rosdep key
        run: |
          $IN_IMAGE --user root --env PIP_BREAK_SYSTEM_PACKAGES=1 olaf:sim \
            rosdep install --simulate --reinstall --from-paths src --ignore-src
      - name: Walk by sim.launch.py
        run: |
          $IN_IMAGE olaf:sim python3 tools/check_walk.py --tf --namespace one \
            ros2 launch olaf_bringup sim.launch.py lockstep:=true namespace:=one
      - name: Arm and walk by robot.launch.py, on emulators
        run: |
          $IN_IMAGE olaf:robot python3 tools/check_walk.py --arm --tf \
            ros2 launch olaf_bringup robot.launch.py emulate:=true lockstep:=true headless:=true
      - name: Arm under ros2_control, which takes commands from controller_manager
        run: |
          $IN_IMAGE olaf:robot timeout 600 bash -c '
            ros2 launch olaf_bringup robot.launch.py ros2_control:=true emulate:=true headless:=true &
            until olaf arm; do sleep 2; done'
      - name: Lint and test
        run: $IN_IMAGE olaf:sim bash -c 'tools/lint && tools/test --slow'
