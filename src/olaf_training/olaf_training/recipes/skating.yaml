# The policies of a character on skates, from nothing.
format: 1
stages:
  - name: skate
    skill: skate
    steps: 8e6
    robots: 1024
    optimiser: soap
    schedule:
      - {max_push: 0.35, unpushed_share: 0.3, probe_share: 0.05, epochs: 3, discount: 0.98}
      - {at: 3e6, max_noise: 0.2}
      - {at: 7e6, max_noise: 0.1}
