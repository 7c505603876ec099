"""Runs of any model on any data, kept under a key of all that decides them."""
