# The StatD2GAN paper's experiment with small models, at five sites, with three more baselines.
# Runs that are published on the same data are skipped. One site: --only location=plymouth
notebook: ../notebooks/sweep/weather.ipynb
published: results/campaign.csv
grid:
  location: [plymouth, campinas, yorkton, phoenix, denver]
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
    - autoregressive
    - seasonal_gaussian
    - block_bootstrap
parameters:
  profile: laptop
