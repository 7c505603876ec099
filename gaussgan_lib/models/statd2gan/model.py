"""The one class behind all nine arms."""

import xarray as xr

from ...nn.loop import Plan
from ...papers.arms import ARMS
from ...postprocess.projection import Constraints
from ..neural import NeuralGenerator
from .config import PROFILES, Config
from .networks import LSTMGenerator
from .trainer import Trainer


class StatD2GAN(NeuralGenerator):
    """StatD2GAN: an LSTM generator against three critics. `sample` gives the projected stage.

    The setting `arm` chooses an ablation; "no_calibration" gives the raw stage. Outside weather
    it trains without the physics loss.
    """

    name = "statd2gan"
    profiles = PROFILES
    scales_to_range = True
    config: Config
    net: LSTMGenerator

    @property
    def final_stage(self) -> str:
        return "projected" if ARMS[self.config.arm].calibrated else "raw"

    def build(self) -> LSTMGenerator:
        return LSTMGenerator(self.schema, self.config)

    def plan(self, train: xr.DataArray) -> Plan:
        return Trainer(self.net, self.config, self.scaler, self.fit_constraints(train)).plan()

    def fit_constraints(self, train: xr.DataArray) -> Constraints:
        at_sea_level = train.attrs.get("pressure_level") == "sea"
        return Constraints.fit(train, self.config.sea_level_bounds if at_sea_level else None)
