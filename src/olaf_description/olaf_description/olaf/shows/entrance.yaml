# Places are in m, ahead of and left of where he starts. A cue with no time follows the one before.
format: 1
description: He sneaks on to music, says hello, and on the operator's Go dances and bows

cues:
  - {music: jig, tempo: 120, loop: true}
  - {at: 2 beats, gait: sneaky, path: [[0.5, -0.1], [1.0, 0.3]], heading: 0.5}
  - {clip: wave}
  - {after: go, label: The dance, music: jig, tempo: 120}
  - {at: 2 beats, clip: step_dance}
  - {clip: deep_bow, effect: chime}
