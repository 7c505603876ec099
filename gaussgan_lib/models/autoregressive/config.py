"""The settings of the autoregressive model."""

from dataclasses import dataclass

from ...settings import Count, Share


@dataclass(frozen=True)
class Config:
    lags: int = 8  # recent steps that the linear forecast reads; a few earlier ones are added
    width: int = 96  # at most: it grows with the cube root of the number of training steps
    components: int = 4
    epochs: Count = 20
    steps_per_epoch: int = 100  # at most: an epoch is never more than three passes over the data
    batch_size: int = 32  # crops
    crop: int = 48  # steps
    rate: float = 1e-2
    weight_decay: float = 0.6  # at 25,000 training steps, and in inverse proportion to them
    dropout: Share = 0.1
    balancing_rounds: Count = 4
    burn_in: Count = 500  # steps that a chain runs before any is kept


# No paper has this model, so "paper" is just a longer fit, for records of many decades.
PROFILES = {
    "smoke": Config(
        lags=4,
        width=16,
        components=3,
        epochs=3,
        steps_per_epoch=20,
        batch_size=16,
        burn_in=60,
        balancing_rounds=1,
    ),
    "laptop": Config(),
    "paper": Config(width=192, epochs=50, steps_per_epoch=300, crop=96),
}
