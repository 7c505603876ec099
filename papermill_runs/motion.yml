# The Gaussian GAN paper's experiment with small models: a Gaussian GAN and a TTS-GAN a run.
notebook: ../notebooks/sweep/motion.ipynb
published: results/motion.csv
grid:
  - source: [motionsense]
    activity: [Jogging, Walking]
    seed: [0, 1, 2]
  - source: [unimib]
    activity: [Running, Jumping]
    seed: [0]
parameters:
  profile: laptop
