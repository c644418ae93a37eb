"""Generated populations whose truth is known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from auditkit.stats.arrays import Array

GROUP_SIZE = 20
MEMORY = 0.95
"""The correlation from one row to the next of whatever wanders in time."""


@dataclass(frozen=True)
class Draw:
    frame: pd.DataFrame
    """The columns, and the target as `y`."""
    parts: Array
    """What each column adds to the signal."""
    noise: Array
    latent: Array
    """Signal plus noise: the target in regression, and cut into classes otherwise."""

    @property
    def signal(self) -> Array:
        signal: Array = self.parts.sum(axis=1)
        return signal


@dataclass(frozen=True)
class World:
    """Columns of mixed kinds, some correlated and some with gaps, that act through curves and one product."""

    seed: int
    task: str = "binary"
    positives: float = 0.3
    columns: int = 12
    strength: float = 1.0
    """The spread of the signal, where the noise has 1."""
    dominant: bool = False
    structure: str = "rows"
    """rows, groups or time."""

    def _base(self, rows: int, width: int, rng: np.random.Generator) -> Array:
        own = rng.standard_normal((rows, width))
        if self.structure == "rows":
            return own
        if self.structure == "groups":
            shared = rng.standard_normal((rows // GROUP_SIZE + 1, width))[np.arange(rows) // GROUP_SIZE]
        else:
            steps = rng.standard_normal((rows + 200, width)) * np.sqrt(1 - MEMORY**2)
            shared = lfilter([1], [1, -MEMORY], steps, axis=0)[200:]
        mixed: Array = (own + shared) / np.sqrt(2)
        return mixed

    def _raw(self, rows: int, seed: int) -> tuple[pd.DataFrame, Array, Array]:
        law, rng = np.random.default_rng([self.seed, 1]), np.random.default_rng([self.seed, 2, seed])
        base = self._base(rows, self.columns + 2, rng)
        drivers = max(self.columns * 2 // 3, min(6, self.columns))
        weights = np.where(np.arange(self.columns) < drivers, law.uniform(0.5, 1, self.columns), 0)
        weights[0] *= 6 if self.dominant else 1
        frame, parts = {}, np.zeros((rows, self.columns))
        for k in range(self.columns):
            tie = law.choice([0, 0, 0.6])
            z = np.sqrt(1 - tie**2) * base[:, k] + tie * base[:, -2]
            kind, shape = law.integers(6), law.integers(4)
            effect = (z, z, np.tanh(2 * z) * 1.3, z * np.sign(base[:, k - 1]) if k == 3 else z)[shape]
            if kind == 0 and k:
                levels = int(law.integers(3, 12))
                level = np.digitize(z, np.linspace(-1.5, 1.5, levels - 1))
                names = np.array([f"level {number}" for number in law.permutation(levels)])
                frame[f"x{k}"], effect = names[level], np.linspace(-1.7, 1.7, levels)[level]
            else:
                values = (z, z, np.exp(z) * 50, np.round(np.exp(z / 2) * 4), np.round(40 + 12 * z), z * 1000)[kind]
                frame[f"x{k}"] = np.where(rng.random(rows) < law.choice([0, 0, 0, 0.1]), np.nan, values)
            parts[:, k] = effect * weights[k] * law.choice([-1, 1])
        return pd.DataFrame(frame), parts, base[:, -1]

    @cached_property
    def _scale_and_cuts(self) -> tuple[float, Array]:
        _, parts, noise = self._raw(20_000, 2**30)
        scale = self.strength / parts.sum(axis=1).std()
        shares = [1 - self.positives] if self.task == "binary" else [0.2, 0.55, 0.8]
        return float(scale), np.quantile(parts.sum(axis=1) * scale + noise, shares)

    def outcome(self, latent: Array) -> Array:
        return latent if self.task == "regression" else np.digitize(latent, self._scale_and_cuts[1])

    def draw(self, rows: int, seed: int) -> Draw:
        frame, parts, noise = self._raw(rows, seed)
        parts = parts * self._scale_and_cuts[0]
        latent = parts.sum(axis=1) + noise
        frame["y"] = self.outcome(latent)
        if self.structure == "groups":
            frame["g"] = np.arange(rows) // GROUP_SIZE
        return Draw(frame, parts, noise, latent)


def varied(seed: int, dominant: bool = False) -> tuple[World, int]:
    """A world of any task, width and balance, and a number of rows with at least 40 of the rarer class."""
    rng = np.random.default_rng([seed, 3])
    task = str(rng.choice(["binary", "multiclass", "regression"], p=[0.6, 0.2, 0.2]))
    rows = int(np.exp(rng.uniform(np.log(300), np.log(6000))))
    positives = max(float(np.exp(rng.uniform(np.log(0.02), np.log(0.5)))), 50 / rows)
    strength = rng.uniform(1.2, 2.5) if dominant else rng.uniform(0.5, 1.6)
    return World(seed, task, positives, int(rng.integers(8, 22)), strength, dominant), rows
