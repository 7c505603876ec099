"""Widgets for the lessons. They read finished models and results, and never train.

Each returns a panel that shows itself as a notebook cell's last value. `panel.controls` holds its
controls by name, and `panel.snapshot(**values)` gives the drawing as a static picture.
"""

from .breaking import break_the_data
from .calibration import calibration_hides_everything
from .explorer import sweep_explorer
from .replay import training_replay
from .seasons import seasons_vanish
from .seeds import how_many_seeds

__all__ = [
    "break_the_data",
    "calibration_hides_everything",
    "how_many_seeds",
    "seasons_vanish",
    "sweep_explorer",
    "training_replay",
]
