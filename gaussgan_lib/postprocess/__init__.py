"""Steps after sampling that work for any generator: calibration and projection."""
