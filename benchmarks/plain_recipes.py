"""The papers' recipes written the obvious way: the baseline for speed, and for right gradients.

These use the package's networks, but none of its shortcuts: stock dropout, attention and sorting,
float32, one pass for real and one for generated data, full backward passes, the double backward
gradient penalty, stock Adam, and losses read back at every step.
"""

import copy
import math
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import torch
import torch.nn.functional as F

from gaussgan_lib.models.statd2gan.config import Schedule
from gaussgan_lib.models.statd2gan.losses import QUANTILE_LEVELS, evolve, physics_loss
from gaussgan_lib.nn.transformer import Blocks


def attend(query, key, value, dropout_p, scale):
    return F.dropout((query @ key.mT * scale).softmax(dim=-1), dropout_p) @ value


@contextmanager
def stock_operations():
    """Inside, the package's networks run on torch's own attention, dropout, LSTM and sort."""
    with ExitStack() as stack:
        stack.enter_context(patch("torch.nn.functional.scaled_dot_product_attention", attend))
        stack.enter_context(patch.object(Blocks, "forward", torch.nn.Sequential.forward))
        stack.enter_context(patch("gaussgan_lib.nn.recurrent.FEWEST_COMPILED_STEPS", math.inf))
        sort = "gaussgan_lib.models.statd2gan.networks.sort"
        stack.enter_context(patch(sort, lambda x: x.sort().values))
        yield


class PlainLearner:
    """A copy of a learner's network, with the same settings in a stock optimiser."""

    def __init__(self, learner):
        self.module = copy.deepcopy(learner.module).to(learner.parameters[0].device)
        self.clip = learner.clip
        self.optimiser = torch.optim.Adam(self.module.parameters(), learner.rate, learner.betas)

    def update(self):
        self.optimiser.step()

    def descend(self, loss):
        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.module.parameters(), self.clip)
        self.update()
        return loss.item()


class PlainLeastSquares:
    """TTS-GAN or the Gaussian GAN."""

    def __init__(self, model, plan):
        self.model, self.config = model, model.config
        self.learners = {name: PlainLearner(learner) for name, learner in plan.learners.items()}

    def real(self, batches):
        if self.model.name == "tts_gan":
            return next(batches)
        return torch.randn(self.config.batch_size, self.config.code, device=self.model.device)

    def fake(self, batches):
        source = self.config.batch_size if self.model.name == "tts_gan" else next(batches)
        return self.learners["generator"].module(source)

    @stock_operations()
    def play(self, batches, tick):
        discriminator = self.learners["discriminator"].module
        for _ in range(self.config.discriminator_steps):
            real, fake = self.real(batches), self.fake(batches).detach()
            loss = ((discriminator(real) - 1) ** 2).mean() + (discriminator(fake) ** 2).mean()
            self.learners["discriminator"].descend(loss)
        for _ in range(self.config.generator_steps):
            self.learners["generator"].descend(
                ((discriminator(self.fake(batches)) - 1) ** 2).mean()
            )


class PlainStatD2GAN:
    def __init__(self, model, plan, constraints):
        self.config, self.scaler, self.constraints = model.config, model.scaler, constraints
        self.learners = {name: PlainLearner(learner) for name, learner in plan.learners.items()}
        self.critics = {name: c for name, c in self.learners.items() if name != "generator"}
        self.weights = torch.ones(len(self.critics))

    def fake(self, count, tripled_share=0.0):
        generator = self.learners["generator"].module
        noise = generator.noise(count)
        noise[: int(count * tripled_share)] *= 3
        return generator.decode(noise)

    def marginal_loss(self, real, fake):
        real, fake = real.flatten(0, 1), fake.flatten(0, 1)
        levels = torch.tensor(QUANTILE_LEVELS, device=real.device)
        cdf = F.mse_loss(fake.sort(dim=0).values, real.sort(dim=0).values)
        return 30 * cdf + 8 * F.mse_loss(fake.quantile(levels, dim=0), real.quantile(levels, dim=0))

    @stock_operations()
    def warm_up(self, batches, tick):
        real = next(batches)
        fake = self.fake(len(real))
        loss = physics_loss(fake, self.scaler, self.constraints) + self.marginal_loss(real, fake)
        self.learners["generator"].descend(loss)

    def penalty(self, critic, real, fake):
        share = torch.rand(len(real), 1, 1, device=real.device)
        between = (share * real + (1 - share) * fake).requires_grad_()
        with torch.backends.cudnn.flags(enabled=False):  # cuDNN has no double backward for LSTMs
            (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
        return ((slope.flatten(1).norm(dim=1) - 1) ** 2).mean()

    @stock_operations()
    def play(self, batches, tick):
        real, schedule = next(batches), Schedule.at(tick.epoch, self.config)
        distances = []
        for _ in range(schedule.critic_steps):
            fake = self.fake(len(real), schedule.tripled_noise_share).detach()
            for learner in self.critics.values():
                critic = learner.module.network
                loss = critic(fake).mean() - critic(real).mean()
                distances.append(-loss.item())
                if tick.step % 5 == 0:
                    loss = loss + 5 * 10 * self.penalty(critic, real, fake)
                learner.descend(loss)
        self.weights = evolve(self.weights, torch.tensor(distances).reshape(-1, len(self.critics)))
        fake = self.fake(len(real), schedule.tripled_noise_share)
        loss = 0.1 * physics_loss(fake, self.scaler, self.constraints)
        loss = loss + schedule.marginal_weight * self.marginal_loss(real, fake)
        for weight, learner in zip(self.weights.tolist(), self.critics.values(), strict=True):
            loss = loss - weight * learner.module.network(fake).mean()
        self.learners["generator"].optimiser.param_groups[0]["lr"] = schedule.generator_rate
        self.learners["generator"].descend(loss)
