"""The training loop and the network parts that models share."""
