# The StatD2GAN paper's own 275 runs: its five cities, seeds and model sizes. It needs GPUs.
notebook: ../notebooks/sweep/weather.ipynb
grid:
  location: [ankara, bergen, dubai, lhasa, yakutsk]
  seed: [42, 123, 456, 789, 2024]
  arm:
    - full_model
    - no_D_temporal
    - no_D_stat
    - no_D_sorted
    - no_calibration
    - fixed_lambda
    - moment_D_stat
    - rank_D_sort
    - no_aux_losses
    - rcgan
    - timegan
parameters:
  profile: paper
  years: [2010, 2024]
slurm: # used with --slurm; add your cluster's queue and account
  gpus: 1
  memory: 16GB
  walltime: "04:00:00"
