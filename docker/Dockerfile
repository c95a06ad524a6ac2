# From the repository's root: docker build -f docker/Dockerfile --target sim|robot|dev .
# The base image exists for amd64 and arm64, and nothing below names either.
# Apt keeps only the newest versions, so none is pinned; the sourced files exist only in the image.
# hadolint global ignore=DL3008,SC1091

FROM ros:jazzy-ros-base-noble AS base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update \
    && apt-get install -y --no-install-recommends espeak-ng libasound2t64 python3-dev python3-venv tini \
        ros-jazzy-controller-manager ros-jazzy-forward-command-controller \
        ros-jazzy-joint-state-broadcaster ros-jazzy-joint-state-topic-hardware-interface \
        ros-jazzy-joint-trajectory-controller \
    && rm -rf /var/lib/apt/lists/* \
    && usermod --append --groups audio,dialout ubuntu \
    && install -d -o ubuntu -g ubuntu /opt/olaf
WORKDIR /opt/olaf
COPY docker/entrypoint.sh /usr/local/bin/olaf-entrypoint
# `docker stop` is then what Ctrl-C in a terminal is: one SIGINT to the whole process group.
STOPSIGNAL SIGINT
ENTRYPOINT ["tini", "-g", "--", "olaf-entrypoint"]

# The slow steps depend on few files, so that an edit to the code repeats only colcon.
FROM base AS workspace
# That is the base image's user `ubuntu`.
USER 1000
ENV PIP_NO_CACHE_DIR=1
COPY --chown=ubuntu:ubuntu pyproject.toml constraints.txt ./
COPY --chown=ubuntu:ubuntu tools/environment.sh tools/
RUN set -e && . tools/environment.sh && update_dependencies
COPY --chown=ubuntu:ubuntu . .
RUN . /opt/ros/jazzy/setup.bash && tools/setup && colcon build

FROM base AS desktop
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libosmesa6 ros-jazzy-joy ros-jazzy-rqt-console ros-jazzy-rqt-gui ros-jazzy-rqt-gui-py \
        ros-jazzy-rviz2 python3-pyqt5 python3-pyqt5.qtsvg python3-pyqtgraph \
    && rm -rf /var/lib/apt/lists/*

# Tools only: the checkout is mounted, and built when the container is made.
FROM desktop AS dev
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-dejavu-core sudo \
    && rm -rf /var/lib/apt/lists/* \
    && echo 'ubuntu ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/ubuntu \
    && echo 'source /opt/ros/jazzy/setup.bash' >>/home/ubuntu/.bashrc
USER 1000
CMD ["bash"]

# No windows. compose.yaml grants the serial ports and the real-time priority.
FROM workspace AS robot
CMD ["olaf", "robot", "--headless"]

FROM desktop AS sim
COPY --from=workspace --chown=ubuntu:ubuntu /opt/olaf /opt/olaf
USER 1000
EXPOSE 8080
# That address is the container's own. Publish the port to the host's loopback only.
CMD ["ros2", "launch", "olaf_bringup", "sim.launch.py", "host:=0.0.0.0"]
