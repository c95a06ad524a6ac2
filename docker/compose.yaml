# docker compose -f docker/compose.yaml up sim, or robot. See docs/containers.md.
name: olaf

services:
  sim:
    build: {context: .., dockerfile: docker/Dockerfile, target: sim}
    image: olaf:sim
    ports: ["127.0.0.1:8080:8080"]  # the log has the view's address, with its secret
    shm_size: 256m  # Fast DDS

  robot:
    profiles: [robot]  # so that a bare `up` never starts it
    build: {context: .., dockerfile: docker/Dockerfile, target: robot}
    image: olaf:robot
    command: [olaf, robot, --headless, --wiring, /robot/wiring.yaml, --priority, "40"]
    network_mode: host
    ipc: host
    environment: [ROS_DOMAIN_ID, ROS_STATIC_PEERS]
    volumes:
      # The whole folder, so that udev's names, and an adapter that is plugged in again, appear.
      - /dev:/dev
      # Your wiring.yaml. `olaf calibrate` writes calibration.yaml beside it.
      - type: bind
        source: ${OLAF_ROBOT:-../robot}
        target: /robot
        bind: {create_host_path: false}
      - state:/home/ubuntu
    device_cgroup_rules:  # all that may be opened in it
      - c 188:* rw  # ttyUSB
      - c 166:* rw  # ttyACM
      - c 116:* rw  # sound
    ulimits:
      rtprio: 40
    stop_grace_period: 40s  # he sits down first; after this, Docker kills even the guardians

volumes:
  state:  # logs and caches
