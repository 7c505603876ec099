"""Two flows in turn: one draws a window's outline, and one its shape, given the outline.

The outline is each variable's level and spread, and the period of a rhythm. It holds most of the
variance in few numbers, so its flow is cheap and can see many more examples. The shape is what is
left: a series of mean 0 and SD 1, from which the wide range between calm and wild windows is gone.
"""

import torch
from torch import Tensor, nn

from ...nn.device import mixed_precision
from .config import Config, Sizes
from .matching import TIME_INPUTS, Transport
from .network import Network
from .rhythm import ECHOES, echoes, periods_of
from .tilt import Tilt
from .whitening import Whitening

LEAST_SPREAD = 0.1  # of a variable's mean spread; it keeps the logarithm of a flat window finite
OUTLINE_CONTEXT = 24
MARGIN = 0.05  # of their range, by which drawn outlines may pass the real ones


class Outlines(Transport):
    """An outline is a series of one step: the levels, the log spreads, and any log period."""

    limits: Tensor  # far beyond the real outlines, the flow of shapes could not be trusted

    def __init__(self, config: Config, sizes: Sizes, conditions: int, rhythmic: bool) -> None:
        shape = 1, 2 * sizes.variables + rhythmic
        network = Network(
            shape,
            views=2,
            conditions=TIME_INPUTS + conditions,
            context=OUTLINE_CONTEXT,
            patch=1,
            width=sizes.width,
            blocks=config.blocks,
        )
        whitening = Whitening(*shape, sizes.examples)
        super().__init__(whitening, network, 2 * config.solver_steps, config.mixed_precision)
        self.register_buffer("limits", torch.zeros(2, *shape, 1))

    def fit_codes(self, outlines: Tensor) -> Tensor:
        low, high = outlines.aminmax(dim=2, keepdim=True)
        self.limits = torch.stack([low - MARGIN * (high - low), high + MARGIN * (high - low)])
        return self.whitening.fit(outlines).encode(outlines)

    def added_to(self, conditions: Tensor, codes: Tensor) -> Tensor:
        """The conditions of shapes: the outline, as it is and whitened, then `conditions`."""
        white = self.whitening.to_series(codes)[0]
        outlines = self.whitening.decode(codes).clamp(*self.limits)[0]
        return torch.cat([outlines, white / 2, conditions])


class Shapes(Transport):
    """Its conditions begin with the outline."""

    def __init__(self, config: Config, sizes: Sizes, conditions: int, rhythmic: bool) -> None:
        shape = sizes.length, sizes.variables
        network = Network(
            shape,
            views=3 + 2 * len(ECHOES) * rhythmic,
            conditions=TIME_INPUTS + conditions + 2 * (2 * sizes.variables + rhythmic),
            context=sizes.width,
            patch=sizes.patch,
            width=sizes.width,
            blocks=config.blocks,
        )
        whitening = Whitening(*shape, sizes.examples)
        super().__init__(whitening, network, config.solver_steps, config.mixed_precision)
        self.tilt = Tilt(*shape)
        self.guidance = config.guidance if rhythmic else 1.0
        self.variables, self.rhythmic = sizes.variables, rhythmic

    def level_and_spread(self, conditions: Tensor) -> tuple[Tensor, Tensor]:
        level, log_spread = conditions[: 2 * self.variables].chunk(2)
        return level, log_spread.exp()

    def fit_codes(self, shapes: Tensor, log_spread: Tensor) -> Tensor:
        even = self.tilt.fit(shapes, log_spread).remove(shapes, log_spread)
        return self.whitening.fit(even).encode(even)

    def decode(self, codes: Tensor, spread: Tensor) -> Tensor:
        return self.tilt.apply_to(self.whitening.decode(codes), spread.log())

    def views(self, codes: Tensor, conditions: Tensor) -> list[Tensor]:
        """Also the values themselves, where bounds and common values lie, and any echoes."""
        level, spread = self.level_and_spread(conditions)
        views = [self.whitening.to_series(codes), self.decode(codes, spread)]
        values = (level + spread * views[1]).to(views[1].dtype)
        if not self.rhythmic:
            return [*views, values]
        periods = conditions[2 * self.variables].exp()
        return [*views, values, *echoes(torch.cat(views, dim=1), periods)]

    def cost(self, errors: Tensor, conditions: Tensor) -> Tensor:
        """An error counts by the spread that will magnify it, so effort goes where it shows."""
        weights = self.level_and_spread(conditions)[1]
        with mixed_precision(errors.device, self.mixed):
            series = self.whitening.to_series(errors)
        return (series.float().square() * weights).mean() / weights.mean()


class Cascade(nn.Module):
    """Windows are (time, variable, example), and conditions (condition, example)."""

    floor: Tensor

    def __init__(self, config: Config, sizes: Sizes, conditions: int, rhythmic: bool) -> None:
        super().__init__()
        self.outlines = Outlines(config, sizes, conditions, rhythmic)
        self.shapes = Shapes(config, sizes, conditions, rhythmic)
        self.register_buffer("floor", torch.zeros(sizes.variables, 1))

    def examples(self, windows: Tensor, conditions: Tensor) -> dict[str, tuple[Tensor, Tensor]]:
        """Fit both flows' Gaussians, and give each flow's codes and conditions."""
        level = windows.mean(dim=0)
        spread = (windows - level).square().mean(dim=0).sqrt()
        self.floor = LEAST_SPREAD * spread.mean(dim=1, keepdim=True) + 1e-6
        shapes = (windows - level) / (spread + self.floor)
        parts = [level, (spread + self.floor).log()]
        if self.shapes.rhythmic:
            parts.append(periods_of(shapes)[0].log()[None])
        outlines = torch.cat(parts)[None]
        codes = self.outlines.fit_codes(outlines)
        shape_codes = self.shapes.fit_codes(shapes, parts[1])
        return {
            "outlines": (codes, conditions),
            "shapes": (shape_codes, self.outlines.added_to(conditions, codes)),
        }

    def forward(self, conditions: Tensor, trial: bool = False) -> Tensor:
        """Draw windows. A spread at the floor or below it is that of a flat one.

        A `trial` also calibrates the flow of shapes.
        """
        conditions = self.outlines.added_to(conditions, self.outlines.draw(conditions, trial))
        level, spread = self.shapes.level_and_spread(conditions)
        shapes = self.shapes.decode(self.shapes.draw(conditions, trial, calibrating=trial), spread)
        return level + shapes * spread * (spread > self.floor)
