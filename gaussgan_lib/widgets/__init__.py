"""Widgets for the lessons. They read finished models and results, and never train."""

from .breaking import break_the_data
from .calibration import calibration_hides_everything
from .replay import training_replay
from .seasons import seasons_vanish

__all__ = ["break_the_data", "calibration_hides_everything", "seasons_vanish", "training_replay"]
