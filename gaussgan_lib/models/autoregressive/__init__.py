"""A likelihood model of the next step, given the past and the calendar."""

from .model import Autoregressive

__all__ = ["Autoregressive"]
