"""Random numbers on the device."""

from ._arrays.generator import Generator, default_rng

__all__ = ["Generator", "default_rng"]
