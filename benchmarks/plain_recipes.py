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

    def __init__(self, learner, copies=None):
        self.module = copy.deepcopy(learner.module, copies).to(learner.parameters[0].device)
        self.clip = learner.clip
        self.optimiser = torch.optim.Adam(self.module.parameters(), learner.rate, learner.betas)

    def update(self):
        self.optimiser.step()

    def descend(self, loss):
        self.optimiser.zero_grad()
        loss.backward()
        if self.clip:
            torch.nn.utils.clip_grad_norm_(self.module.parameters(), self.clip)
        self.update()
        return loss.item()


class Plain:
    """`steps` has a step for each phase of the model's plan."""

    def __init__(self, model, plan, train):
        self.model, self.config, copies = model, model.config, {}  # learners may share a network
        self.learners = {name: PlainLearner(each, copies) for name, each in plan.learners.items()}

    @property
    def steps(self):
        return [self.play]


class PlainLeastSquares(Plain):
    """TTS-GAN or the Gaussian GAN."""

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


def cross_entropy(logits, label):
    return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, label))


class PlainRCGAN(Plain):
    @stock_operations()
    def play(self, batches, tick):
        generator, discriminator = (learner.module for learner in self.learners.values())
        real = next(batches)
        fake = generator(len(real))
        on_real, on_fake = discriminator(real), discriminator(fake.detach())
        self.learners["discriminator"].descend(
            cross_entropy(on_real, 1) + cross_entropy(on_fake, 0)
        )
        self.learners["generator"].descend(cross_entropy(discriminator(fake), 1))


class PlainTimeGAN(Plain):
    def __init__(self, model, plan, train):
        super().__init__(model, plan, train)
        self.embedder, self.recovery = self.learners["autoencoder"].module
        self.generator, self.supervisor = self.learners["generator"].module
        self.discriminator = self.learners["discriminator"].module

    @property
    def steps(self):
        return [self.autoencode, self.supervise, self.play]

    def reconstruction_loss(self, real, latent):
        return 10 * F.mse_loss(self.recovery(latent), real).sqrt()

    def supervised_loss(self, latent):
        return F.mse_loss(self.supervisor(latent)[:, :-1], latent[:, 1:])

    @stock_operations()
    def autoencode(self, batches, tick):
        real = next(batches)
        self.learners["autoencoder"].descend(self.reconstruction_loss(real, self.embedder(real)))

    @stock_operations()
    def supervise(self, batches, tick):
        latent = self.embedder(next(batches)).detach()
        self.learners["supervisor"].descend(self.supervised_loss(latent))

    @stock_operations()
    def play(self, batches, tick):
        for _ in range(2):
            real = next(batches)
            raw = self.generator(self.model.net.noise(len(real)))
            supervised = self.supervisor(raw)
            fake = self.recovery(supervised)
            fake_sd, real_sd = ((x.var(dim=0, correction=0) + 1e-6).sqrt() for x in (fake, real))
            loss = sum(cross_entropy(self.discriminator(x), 1) for x in (raw, supervised))
            loss += 100 * self.supervised_loss(self.embedder(real).detach()).sqrt()
            loss += 100 * (F.l1_loss(fake.mean(0), real.mean(0)) + F.l1_loss(fake_sd, real_sd))
            self.learners["generator"].descend(loss)
            latent = self.embedder(real)
            loss = self.reconstruction_loss(real, latent) + 0.1 * self.supervised_loss(latent)
            self.learners["autoencoder"].descend(loss)
        real = next(batches)
        raw = self.generator(self.model.net.noise(len(real)))
        labelled = [(self.embedder(real), 1), (raw, 0), (self.supervisor(raw), 0)]
        loss = sum(cross_entropy(self.discriminator(x.detach()), label) for x, label in labelled)
        if loss > 0.15:
            self.learners["discriminator"].descend(loss)


class PlainStatD2GAN(Plain):
    def __init__(self, model, plan, train):
        super().__init__(model, plan, train)
        self.scaler, self.constraints = model.scaler, model.fit_constraints(train)
        self.critics = {name: c for name, c in self.learners.items() if name != "generator"}
        self.weights = torch.ones(len(self.critics))

    @property
    def steps(self):
        return [self.warm_up, self.play]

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


RECIPES = {
    "tts_gan": PlainLeastSquares,
    "gaussian_gan": PlainLeastSquares,
    "rcgan": PlainRCGAN,
    "timegan": PlainTimeGAN,
    "statd2gan": PlainStatD2GAN,
}
