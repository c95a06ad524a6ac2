# Every policy from nothing. The walk first learns to step, then to land softly, then to keep its
# neck cool, and last to track closely. It and the stand are pushed only gently, since recovery
# takes over from both.
format: 1
stages:
  - name: walk
    skill: walk
    steps: 3e6
    robots: 1024
    optimiser: soap
    weights: {temperature: 0, landing: 0, impact: 0, contact: 3, path: 4, leg_position: 30,
              sole_heading: 40}
    schedule:
      - {max_push: 0.45, unpushed_share: 0.1, probe_share: 0.03, epochs: 3}
      - {at: 1.5e6, max_noise: 0.25, rough_share: 0.2}
      - {at: 3e6, max_noise: 0.15, unpushed_share: 0.5}

  - name: walk-quiet
    like: walk
    starts_from: walk
    steps: 14e6
    weights:
      torso_position: 22
      torso_orientation: 40
      velocity_xy: 6
      angular_velocity_z: 4
      path: 8
      neck_position: 150
      contact: 5
      swing_height: 14
      sole_tilt: 800
      sole_heading: 500
      leg_action_rate: 6
      leg_action_acceleration: 3
    targets:
      falls_per_minute: {at_most: 0.3, weight: survival, between: [100, 800]}
      landing_energy: {at_most: 0.018, weight: touch_down, between: [1000, 24000]}
      leg_error_deg: {at_most: 2.2, weight: leg_position, between: [40, 600]}
    schedule:
      - {max_push: 0.4, unpushed_share: 0.8, probe_share: 0.06, rough_share: 0.25, epochs: 3,
         discount: 0.95, gae_lambda: 0.8, kl_scale: 1.5, max_noise: 0.14, min_leg_noise: 0.14}
      - {at: 8e6, max_noise: 0.07, min_leg_noise: 0.07}

  - name: walk-cool
    like: walk-quiet
    starts_from: walk-quiet
    steps: 9e6
    # With a light neck_position, he spares his neck even while it is cool.
    weights: {torso_orientation: 70, torso_position: 35, neck_position: 900}
    targets:
      excess_heating: {at_most: 0.08, weight: temperature, between: [100, 550]}
    schedule:
      - {max_push: 0.4, unpushed_share: 0.8, probe_share: 0.06, rough_share: 0.25, epochs: 3,
         discount: 0.95, gae_lambda: 0.8, kl_scale: 1.5, max_noise: 0.07, min_leg_noise: 0.07,
         strain_share: 0.5, min_neck_noise: 0.2}
      - {at: 5e6, min_neck_noise: 0.45}
      - {at: 7e6}
      - {at: 7.8e6, min_neck_noise: 0}

  - name: walk-fine
    like: walk-cool
    starts_from: walk-cool
    steps: 3e6
    # A quiet foot skims the floor, and would now and then catch on it.
    weights: {torso_position: 50, swing_height: 45, contact: 16}
    targets:
      leg_error_deg: {at_most: 2.2, weight: leg_position, between: [1000, 1500]}
    schedule:
      - {max_push: 0.4, unpushed_share: 0.8, probe_share: 0.06, rough_share: 0.25, epochs: 3,
         discount: 0.95, gae_lambda: 0.8, kl_scale: 1.5, max_noise: 0.07, min_leg_noise: 0.07,
         strain_share: 0.5}

  - name: stand
    skill: stand
    steps: 1.5e6
    robots: 1024
    optimiser: soap
    # With a light torso_position, he lets a slope tip him towards the edge of his feet.
    weights: {temperature: 0, impact: 0, path: 2, torso_position: 10}
    schedule:
      - {max_push: 0.3, unpushed_share: 0.3, probe_share: 0.06, rough_share: 0.6, min_slope: 5,
         epochs: 3}
      - {at: 1.5e6, max_noise: 0.14}

  - name: stand-cool
    like: stand
    starts_from: stand
    steps: 2.5e6
    weights: {torso_orientation: 6, neck_position: 200, contact: 4}
    targets:
      falls_per_minute: {at_most: 1, weight: survival, between: [30, 200]}
      excess_heating: {at_most: 0.04, weight: temperature, between: [25, 45]}
    schedule:
      - {max_push: 0.3, unpushed_share: 0.5, probe_share: 0.06, rough_share: 0.6, min_slope: 5,
         epochs: 3, max_noise: 0.14, strain_share: 0.5, min_neck_noise: 0.4}
      - {at: 0.8e6, min_neck_noise: 0.4}
      - {at: 1.6e6, min_neck_noise: 0, max_noise: 0.1}

  # Only now that he stands firmly is the heat's penalty no reason to fall.
  - name: stand-fine
    like: stand-cool
    starts_from: stand-cool
    steps: 1.5e6
    targets:
      falls_per_minute: {at_most: 1, weight: survival, between: [120, 200]}
      excess_heating: {at_most: 0.02, weight: temperature, between: [80, 110]}
    schedule:
      - {max_push: 0.3, unpushed_share: 0.5, probe_share: 0.06, rough_share: 0.6, min_slope: 5,
         epochs: 3, max_noise: 0.1, strain_share: 0.5, min_neck_noise: 0.25}
      - {at: 0.6e6}
      - {at: 1e6, min_neck_noise: 0}

  - name: recover
    skill: recover
    starts_from: walk
    steps: 14e6
    optimiser: soap
    schedule:
      - {min_push: 0.7, max_push: 1.75, push_falls: 15, push_rate: 1.3, unpushed_share: 0,
         rough_share: 0.35, min_slope: 6, obstacle_share: 0.2, epochs: 3, discount: 0.98,
         max_noise: 0.45, min_leg_noise: 0.35}
      # Once he takes the hardest pushes, most episodes have a sill or a slope.
      - {at: 8e6}
      - {at: 9e6, rough_share: 0.4, obstacle_share: 0.45, min_leg_noise: 0.3}

  - name: clip
    skill: clip
    steps: 8e6
    robots: 1024
    optimiser: soap
    schedule:
      - {max_push: 0.35, unpushed_share: 0.3, probe_share: 0.05, epochs: 3, discount: 0.98,
         max_noise: 0.3, min_leg_noise: 0.2, strain_share: 0.3}
      - {at: 3e6}
      - {at: 7.5e6, max_noise: 0.13, min_leg_noise: 0.1, rough_share: 0.1}
