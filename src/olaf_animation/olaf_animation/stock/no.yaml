format: 1
description: Shakes his head
roles: true
channels:  # larger than a shake should look, since the policy smooths the neck's commands
  neck_yaw: [[0, 0], [0.25, 0.55], [0.4, 0.55], [0.8, -0.55], [0.95, -0.55], [1.35, 0.55], [1.5, 0.55],
             [1.9, -0.5], [2.05, -0.45], [2.5, 0]]
