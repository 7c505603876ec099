"""StatD2GAN's two phases: a warm-up on the marginals, then the Wasserstein game."""

import copy
from collections.abc import Iterator
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from ...nn.device import full_float32_recurrence, mixed_precision
from ...nn.learner import Learner, frozen
from ...nn.loop import Losses, Phase, Plan, Tick
from ...nn.penalty import difference_penalty, exact_penalty
from ...nn.scaling import Scaler
from ...papers.arms import ARMS
from ...postprocess.projection import Constraints
from .config import Config, Schedule
from .losses import QUANTILE_LEVELS, evolve, marginal_loss, physics_loss
from .networks import LSTMCritic, LSTMGenerator, make_critic

BETAS, CLIP = (0.0, 0.9), 1.0
PENALTY_WEIGHT, PENALTY_EVERY = 10, 5


class WeightedCritic(nn.Module):
    """A critic with its say in the generator's loss, which a checkpoint then keeps too."""

    weight: Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("weight", torch.ones(()))


class Trainer:
    def __init__(
        self, kept: LSTMGenerator, config: Config, scaler: Scaler, constraints: Constraints
    ) -> None:
        self.config, self.arm = config, ARMS[config.arm]
        self.scaler, self.constraints = scaler, constraints
        self.device = next(kept.parameters()).device
        self.generator = copy.deepcopy(kept).to(self.device)
        self.levels = torch.tensor(QUANTILE_LEVELS, device=self.device)
        self.critics = {
            kind: WeightedCritic(make_critic(kind, constraints.schema, config)).to(self.device)
            for kind in self.arm.critics
        }
        self.learners = {
            kind: Learner(critic, config.rate, BETAS, CLIP) for kind, critic in self.critics.items()
        }
        self.learners["generator"] = Learner(
            self.generator, config.rate, BETAS, CLIP, kept, config.average_decay
        )

    def plan(self) -> Plan:
        c = self.config
        warm_up = c.epochs // 10 if self.arm.auxiliary_losses else 0
        phases = [
            Phase("warm-up", warm_up, self.warm_up),
            Phase("game", c.epochs - warm_up, self.play),
        ]
        return Plan(phases, self.learners, c.batch_size, c.steps_per_epoch)

    def warm_up(self, batches: Iterator[Tensor], tick: Tick) -> Losses:
        real = next(batches)
        fake = self.generate(len(real), 0)
        physics = physics_loss(fake, self.scaler, self.constraints)
        loss = physics + marginal_loss(real, fake, self.levels)
        return {"generator": self.learners["generator"].descend(loss)}

    def play(self, batches: Iterator[Tensor], tick: Tick) -> Losses:
        real, schedule = next(batches), Schedule.at(tick.epoch, self.config)
        penalised = tick.step % PENALTY_EVERY == 0
        distances = torch.stack(
            [self.train_critics(real, schedule, penalised) for _ in range(schedule.critic_steps)]
        )
        weights = torch.stack([critic.weight for critic in self.critics.values()])
        if self.arm.evolving_weights:
            weights = evolve(weights, distances)
        losses = {}
        for index, (kind, critic) in enumerate(self.critics.items()):
            critic.weight.copy_(weights[index])
            losses[f"distance_{kind}"] = distances[:, index].mean()
            losses[f"weight_{kind}"] = weights[index]

        generator = self.learners["generator"]
        generator.rate = schedule.generator_rate
        return losses | {"generator": generator.descend(self.generator_loss(real, schedule))}

    def train_critics(self, real: Tensor, schedule: Schedule, penalised: bool) -> Tensor:
        """One step of each critic; their Wasserstein estimates."""
        with torch.no_grad():
            fake = self.generate(len(real), schedule.tripled_noise_share)
        distances = []
        # TF32, cuDNN's default, is too coarse for the differences in the gradient penalty.
        with full_float32_recurrence() if penalised else nullcontext():
            for kind, critic in self.critics.items():
                loss, distance = self.critic_loss(critic.network, real, fake, penalised)
                self.learners[kind].descend(loss)
                distances.append(distance)
        return torch.stack(distances)

    def generate(self, count: int, tripled_share: float) -> Tensor:
        noise = self.generator.noise(count)
        noise[: int(count * tripled_share)] *= 3
        with mixed_precision(self.device, self.config.mixed_precision):
            return self.generator.decode(noise)

    def score(self, critic: nn.Module, x: Tensor) -> Tensor:
        with mixed_precision(self.device, self.config.mixed_precision):
            return critic(x).float()

    def critic_loss(
        self, critic: nn.Module, real: Tensor, fake: Tensor, penalised: bool
    ) -> tuple[Tensor, Tensor]:
        """The loss, and the Wasserstein estimate within it."""
        with parametrize.cached():
            on_real, on_fake = self.score(critic, torch.cat([real, fake])).chunk(2)
            distance = on_real.mean() - on_fake.mean()
            if not penalised:
                return -distance, distance.detach()
            between = fake.lerp(real, torch.rand(len(real), 1, 1, device=self.device))
            penalty = difference_penalty if isinstance(critic, LSTMCritic) else exact_penalty
            loss = PENALTY_EVERY * PENALTY_WEIGHT * penalty(critic, between) - distance
            return loss, distance.detach()

    def generator_loss(self, real: Tensor, schedule: Schedule) -> Tensor:
        fake = self.generate(len(real), schedule.tripled_noise_share)
        loss = 0.1 * physics_loss(fake, self.scaler, self.constraints)
        for critic in self.critics.values():
            with frozen(critic):
                loss = loss - critic.weight * self.score(critic.network, fake).mean()
        if self.arm.auxiliary_losses and schedule.marginal_weight:
            loss = loss + schedule.marginal_weight * marginal_loss(real, fake, self.levels)
        return loss
