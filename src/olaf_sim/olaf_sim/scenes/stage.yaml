# A raked wooden stage. He starts at its centre, facing the audience.
format: 1
floor: {friction: 0.6, slope_deg: 1.5, uphill_deg: 180}
walls:
  - &curtain {start: [-2.5, -3.5], end: [-2.5, 3.5], height: 2.5, colour: [0.5, 0.08, 0.12]}
  - {<<: *curtain, start: [-2.5, 3.5], end: [0.5, 3.5]}
  - {<<: *curtain, start: [-2.5, -3.5], end: [0.5, -3.5]}
  # The footlights, along the front edge.
  - {start: [3.5, -3.5], end: [3.5, 3.5], height: 0.15, thickness: 0.15, colour: [0.15, 0.15, 0.17]}
sills:  # a cable cover
  - {start: [-2.4, -2], end: [3.4, -2], height: 0.012, thickness: 0.1, colour: [0.85, 0.7, 0.1]}
boxes:  # loudspeakers
  - &speaker {at: [2.8, 2.9], size: [0.4, 0.5, 0.7], yaw_deg: 20, colour: [0.12, 0.12, 0.14]}
  - {<<: *speaker, at: [2.8, -2.9], yaw_deg: -20}
