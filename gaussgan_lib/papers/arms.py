"""StatD2GAN's nine ablation arms, each as its changes to the full model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Arm:
    critics: tuple[str, ...] = ("temporal", "stat", "sorted")
    evolving_weights: bool = True
    auxiliary_losses: bool = True
    calibrated: bool = True


ARMS = {
    "full_model": Arm(),
    "no_D_temporal": Arm(critics=("stat", "sorted")),
    "no_D_stat": Arm(critics=("temporal", "sorted")),
    "no_D_sorted": Arm(critics=("temporal", "stat")),
    "no_calibration": Arm(calibrated=False),
    "fixed_lambda": Arm(evolving_weights=False),
    "moment_D_stat": Arm(critics=("temporal", "moment", "sorted")),
    "rank_D_sort": Arm(critics=("temporal", "stat", "rank")),
    "no_aux_losses": Arm(auxiliary_losses=False),
}
