# The policies of a character on skates, from nothing.
format: 1
stages:
  - name: skate
    skill: skate
    steps: 15.8e6
    robots: 512
    optimiser: soap
    schedule:
      - {max_push: 0.3, unpushed_share: 0.5, probe_share: 0.03, epochs: 3, discount: 0.98,
         max_noise: 0.13}
      - {at: 6.5e6}
      - {at: 9e6, max_noise: 0.07, max_push: 0.35, unpushed_share: 0.35}
      - {at: 12.5e6, max_push: 0.42, unpushed_share: 0.2}

  - name: stand
    skill: stand
    steps: 1.3e6
    robots: 512
    optimiser: soap
    weights: {temperature: 0, impact: 0, path: 4, survival: 35}
    schedule:
      - {max_push: 0.3, unpushed_share: 0.3, probe_share: 0.05, epochs: 3, discount: 0.98,
         max_noise: 0.13}
      - {at: 1.2e6, max_noise: 0.08}
