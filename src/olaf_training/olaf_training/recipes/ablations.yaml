# Olaf's other policies: what `olaf eval` compares his own with, and those of his other gaits.
# Each ablation branches from a stage of the full recipe, and ends with as many steps.
format: 1
extends: full
stages:
  - name: no-impact
    like: walk-quiet
    folder: no_impact
    weights: {sole_tilt: 0}
    targets: {landing_energy: null}
  - name: no-impact-cool
    like: walk-cool
    starts_from: no-impact
    folder: no_impact
    weights: {sole_tilt: 0}
    targets: {landing_energy: null}
  - name: no-impact-fine
    like: walk-fine
    starts_from: no-impact-cool
    folder: no_impact
    weights: {sole_tilt: 0}
    targets: {landing_energy: null}

  - {name: no-thermal-walk, like: walk-cool, folder: no_thermal, targets: {excess_heating: null}}
  - name: no-thermal-fine
    like: walk-fine
    starts_from: no-thermal-walk
    folder: no_thermal
    targets: {excess_heating: null}
  - name: no-thermal-stand
    like: stand-cool
    steps: 4e6
    folder: no_thermal
    targets: {excess_heating: null}

  - {name: flat-feet, like: walk-fine, folder: flat_feet, gait: flat_feet}

  # These are to show their style, so they are not held to the quiet walk's landings.
  - name: sneaky
    like: walk-cool
    starts_from: walk
    steps: 6e6
    folder: sneaky
    gait: sneaky
    weights: {sole_tilt: 0, touch_down: 500, torso_position: 35}
    # Survival must outweigh the heat's penalty, or a hot robot gains by falling.
    targets:
      landing_energy: null
      leg_error_deg: {at_most: 2.2, weight: leg_position, between: [40, 600]}
      excess_heating: {at_most: 0.08, weight: temperature, between: [200, 250]}
      falls_per_minute: {at_most: 1, weight: survival, between: [900, 1200]}
    schedule:
      - {max_push: 0.4, unpushed_share: 0.5, probe_share: 0.06, rough_share: 0.25, epochs: 3,
         strain_share: 0.5, min_neck_noise: 0.3, max_noise: 0.2, kl_scale: 1.5}
      - {at: 2.4e6, min_neck_noise: 0, max_noise: 0.1}
      - {at: 5.5e6, discount: 0.98, rough_share: 0.1, unpushed_share: 0.3}
  - name: sneaky-fine
    like: sneaky
    starts_from: sneaky
    steps: 2.5e6
    weights: {torso_position: 60, path: 16, contact: 12}
    targets:
      leg_error_deg: {at_most: 2.2, weight: leg_position, between: [500, 1000]}
    schedule:
      - {max_push: 0.4, unpushed_share: 0.4, probe_share: 0.06, rough_share: 0.1, epochs: 3,
         strain_share: 0.5, max_noise: 0.1, discount: 0.98}
  - {name: bouncy, like: sneaky, folder: bouncy, gait: bouncy}
