# The Gaussian GAN paper's own experiment on Running, with its models at full size. It needs a GPU.
notebook: ../notebooks/sweep/motion.ipynb
table: paper/motion.csv
grid: {source: [unimib], activity: [Running], seed: [0]}
parameters:
  profile: paper
  settings: {gaussian_gan: {epochs: 3000}}
