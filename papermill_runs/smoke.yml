# A check of the machinery, on simulated weather with barely trained models. Its numbers mean nothing.
notebook: ../notebooks/sweep/weather.ipynb
grid:
  location: [simulated, simulated_continental]
  seed: [42, 123]
  arm: [full_model, no_D_sorted, rcgan]
parameters:
  profile: smoke
  years: [2010, 2014]
