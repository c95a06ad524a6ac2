format: 1
description: He walks on, kicks, hops, twirls and takes a deep bow
camera: 0.55

cues:
  - {at: 0, walk: {forward: 0.3}, until: 2.6}
  - {clip: kick}
  - {clip: hop}
  - {clip: twirl}
  - {clip: deep_bow}
