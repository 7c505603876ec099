"""Generators and the Gaussian GAN, all reached through `fit` and `load`."""
