# The leaderboard. To add a model of your own, add a line at the end, such as
#     - mine:VAE
# for the class VAE in a file mine.py beside this one. The published runs are not done again.
notebook: leaderboard
published: leaderboard
parameters:
  profile: laptop
grid:
  seed: [0, 1, 2]
  data: [sines, stocks, etth1, energy]
  model:
    - {name: copies, model: "gaussgan_lib.models.baselines:Copies"}
    - {name: gaussian, model: "gaussgan_lib.models.baselines:Gaussian"}
    - timegan
    - tts_gan
    - autoregressive
    - flow
