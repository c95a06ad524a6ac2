# Times are in s. Points are in m: ahead of, left of and above the floor where he starts.
format: 1
description: He says hello, chases a snowflake, and catches it on his nose
camera: 0.7
length: 15

cues:
  - {at: 0.0, look: &audience [7.6, 6.4, 0.8]}
  - {at: 0.2, clip: wave}

  # Something is falling.
  - {at: 3.0, look: [1.2, -0.5, 1.7], sound: gasp}
  - {at: 3.9, look: [1.8, 0.2, 1.7]}

  # After it, as it drifts from side to side.
  - {at: 4.1, walk: {forward: 0.28, turn: 0.12}, until: 8.1}
  - {at: 4.7, look: [2.0, 1.1, 1.5], sound: hum}
  - {at: 5.8, look: [2.3, 0.0, 1.4]}
  - {at: 6.9, look: [2.0, 1.0, 1.4]}

  # It lands on his nose.
  - {at: 8.0, look: [0.6, 0, 0.8], frame: base_link}
  - {at: 8.7, look: [0.3, 0, 0.5], frame: base_link}
  - {at: 9.6, clip: surprised}

  - {at: 11.0, look: *audience}
  - {at: 11.5, clip: cheer}
