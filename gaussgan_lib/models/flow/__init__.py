"""A flow-matching model of whole windows."""

from .model import Flow

__all__ = ["Flow"]
