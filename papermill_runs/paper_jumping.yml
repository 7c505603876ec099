# The same on Jumping, for which TTS-GAN has smaller batches and more epochs.
notebook: ../notebooks/sweep/motion.ipynb
table: paper/motion.csv
grid: {source: [unimib], activity: [Jumping], seed: [0]}
parameters:
  profile: paper
  settings: {gaussian_gan: {epochs: 3000}, tts_gan: {batch_size: 16, epochs: 1580}}
