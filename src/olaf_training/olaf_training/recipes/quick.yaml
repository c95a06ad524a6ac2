# A robot to try within minutes: each policy trains until it passes, or its share of the time is up.
# Heat and quiet take far longer to learn, so their rewards are off. The governor guards the motors.
format: 1
stages:
  - name: walk
    skill: walk
    time_share: 0.4
    tested_on: sim  # the last stage tests all three policies together on wider variation
    until: [foot_lift_m, speed_error, walk_error_deg]
    # A young policy tends to shuffle, and to drag the path frame along at the wrong speed.
    weights: {temperature: 0, landing: 0, impact: 0, contact: 3, path: 4, swing_height: 5}
    schedule:
      - {max_push: 0.7}

  - name: stand
    skill: stand
    time_share: 0.15
    tested_on: sim
    until: [stand_error_deg]
    weights: {temperature: 0, impact: 0, contact: 3, path: 4}
    schedule:
      - {max_push: 0.35, epochs: 3}

  - name: recover
    skill: recover
    starts_from: walk
    test_every: 5e5
    test_from_push: 0.7
    schedule:
      - {min_push: 0.6, max_push: 1.7, push_falls: 10, unpushed_share: 0, discount: 0.98}
      - {at: 1e6, push_falls: 15, min_leg_noise: 0.4, rough_share: 0.3}
