"""A small variational autoencoder of whole windows (Kingma and Welling 2014), to watch it train."""

import numpy as np
import torch
from torch import nn

WIDTH, CODES, BATCH = 128, 16, 64


class VAE:
    def __init__(self, train: np.ndarray, seed: int) -> None:
        torch.manual_seed(seed)
        self.shape, self.mean, self.sd = train.shape[1:], train.mean((0, 1)), train.std((0, 1))
        self.train = torch.tensor((train - self.mean) / self.sd, dtype=torch.float32).flatten(1)
        size = self.train.shape[1]
        self.encoder = nn.Sequential(nn.Linear(size, WIDTH), nn.GELU(), nn.Linear(WIDTH, 2 * CODES))
        self.decoder = nn.Sequential(nn.Linear(CODES, WIDTH), nn.GELU(), nn.Linear(WIDTH, size))
        parameters = [*self.encoder.parameters(), *self.decoder.parameters()]
        self.optimiser = torch.optim.Adam(parameters, 1e-3, fused=True)

    def step(self) -> None:
        batch = self.train[torch.randint(len(self.train), (BATCH,))]
        mean, log_variance = self.encoder(batch).chunk(2, dim=1)
        codes = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2
        loss = ((self.decoder(codes) - batch) ** 2).sum() + divergence
        self.optimiser.zero_grad()
        (loss / BATCH).backward()
        self.optimiser.step()

    @torch.no_grad()
    def sample(self, count: int, seed: int) -> np.ndarray:
        codes = torch.randn(count, CODES, generator=torch.Generator().manual_seed(seed))
        return self.mean + self.sd * self.decoder(codes).numpy().reshape(count, *self.shape)
