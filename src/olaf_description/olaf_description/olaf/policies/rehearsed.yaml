# Written by olaf rehearse.
format: 1
clips: {deep_bow: 0576cfed3eb0d56d43a77792, hop: 762c9119b179a4090549b0b3, kick: a8e2877d2082fb85c89d78bd,
  stamp: 061622029e06498025a5d4b6, step_dance: 898ea0d10901e9218c52fe90, tiptoe_peek: 67304e7e930fef5dd0719ac1,
  twirl: e5427bb034b09d165c849109}
