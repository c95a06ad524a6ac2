# A living room. Straight ahead of him lie a rug, then a doorway with a sill.
format: 1
floor: {friction: 0.7}
walls:
  - {start: [-1.5, -2], end: [-1.5, 2], height: 2.2}
  - {start: [-1.5, 2], end: [3, 2], height: 2.2}
  - {start: [-1.5, -2], end: [3, -2], height: 2.2}
  - {start: [3, -2], end: [3, -0.5], height: 2.2}
  - {start: [3, 0.5], end: [3, 2], height: 2.2}
sills:
  - {start: [3, -0.5], end: [3, 0.5], height: 0.015, thickness: 0.1}
rugs:
  - {at: [1.8, 0], size: [1.4, 1.8]}
boxes:
  # A sofa's seat and back, and a toy chest.
  - &sofa {at: [1.2, -1.45], size: [1.8, 0.6, 0.42], colour: [0.3, 0.45, 0.4]}
  - {<<: *sofa, at: [1.2, -1.85], size: [1.8, 0.2, 0.8]}
  - {at: [-0.9, 1.4], size: [0.6, 0.4, 0.35], yaw_deg: 30}
