"""The settings of the autoregressive model."""

from dataclasses import dataclass

from ...settings import Count, Share


@dataclass(frozen=True)
class Config:
    lags: int = 8  # recent steps that are all looked at; a few earlier ones are added
    width: int = 128  # at most: it grows with the cube root of the number of training steps
    depth: int = 3
    components: int = 8
    epochs: Count = 25
    steps_per_epoch: int = 160  # at most: an epoch is never more than two passes over the data
    batch_size: int = 512
    rate: float = 1e-2
    weight_decay: float = 0.8  # at 25,000 training steps, and in inverse proportion to them
    dropout: Share = 0.1
    mixed_precision: bool = True
    balancing_rounds: Count = 6
    burn_in: Count = 500  # steps that a dated chain runs before any is kept


# No paper has this model, so "paper" is just a longer fit, for records of many decades.
PROFILES = {
    "smoke": Config(
        lags=4,
        width=16,
        depth=1,
        components=3,
        epochs=3,
        steps_per_epoch=20,
        burn_in=60,
        balancing_rounds=1,
    ),
    "laptop": Config(),
    "paper": Config(width=256, epochs=100, steps_per_epoch=400),
}
