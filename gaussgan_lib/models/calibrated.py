"""What the second paper's three generators share."""

import numpy as np

from ..nn.patches import patch_size
from ..nn.scaling import Scaler
from .neural import NeuralGenerator


class CalibratedGenerator(NeuralGenerator):
    """Trains on values in [-1, 1]; its samples are calibrated, then projected."""

    @property
    def final_stage(self) -> str:
        return "projected"

    @property
    def patch(self) -> int:
        """How many time steps a recurrent network takes at once."""
        return patch_size(self.schema.length, 1, self.config.most_tokens)

    def fit_scaler(self, values: np.ndarray) -> Scaler:
        return Scaler.symmetric(values, self.schema.columns.scalars)
