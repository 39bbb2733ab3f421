"""Other voices and worse rooms, made from the clips that there are."""

import numpy as np
import torch
from torchaudio import functional

from speech.audio import RATE, Samples

_SPEEDS = (9, 10, 11)
_SHARE_NOISY, _SHARE_MUFFLED = 0.3, 0.15


def _noise(length: int) -> torch.Tensor:
    """Anything from a hiss to a rumble."""
    spectrum = torch.fft.rfft(torch.randn(length))
    slope = torch.arange(1, len(spectrum) + 1) ** -np.random.uniform(0, 1)
    noise: torch.Tensor = torch.fft.irfft(spectrum * slope, length)
    return noise


def augmented(samples: Samples) -> Samples:
    """It draws from the global generators, which the Trainer seeds and restores on resuming."""
    sound = functional.resample(torch.from_numpy(samples), int(np.random.choice(_SPEEDS)), 10)
    if np.random.random() < _SHARE_MUFFLED:
        sound = functional.lowpass_biquad(sound, RATE, np.random.uniform(2_500, 5_000))
    if np.random.random() < _SHARE_NOISY and sound.any():
        decibels = torch.tensor(np.random.uniform(10, 30))
        sound = functional.add_noise(sound, _noise(len(sound)), decibels)
    return np.asarray(sound, np.float32)
