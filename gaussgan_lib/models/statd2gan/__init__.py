"""StatD2GAN (Ozaytac and Karadag Atas 2026): one LSTM generator against three weighted critics."""

from .model import StatD2GAN

__all__ = ["StatD2GAN"]
