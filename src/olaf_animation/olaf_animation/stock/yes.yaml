format: 1
description: Nods twice
roles: true
channels:  # larger than a nod should look, since the policy smooths the neck's commands
  neck_pitch: [[0, 0], [0.25, -0.3], [0.6, 0.5], [0.75, 0.5], [1.1, -0.3], [1.25, -0.3], [1.6, 0.5],
               [1.75, 0.45], [2.1, -0.15], [2.5, 0]]
