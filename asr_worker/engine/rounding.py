"""Round weights to small integers, with as little effect on a layer's output as can be had."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from asr_worker.engine.network import Module
from asr_worker.engine.stretches import normalised
from speech.audio import RATE, Samples

# Without VNNI, x86 adds pairs of products in 16 bits. Weights beyond 7 bits overflow there.
LARGEST_WEIGHT = 63
_DAMPING = 0.01

Array = NDArray[Any]


def _syllable(random: np.random.Generator) -> Samples:
    """A tenth of a second of buzz or hiss, of any pitch, colour and loudness."""
    length = RATE // 10
    source = random.standard_normal(length) * 10 ** random.uniform(-2, 0)
    if random.random() < 0.7:
        source[:: random.integers(RATE // 320, RATE // 80)] += 10
    bands = random.normal(0, 0.6, 17) - np.linspace(0, 2, 17)
    colour = np.interp(np.linspace(0, 16, length // 2 + 1), range(17), bands)
    sound = np.fft.irfft(np.fft.rfft(source) * 10**colour)
    sound *= np.hanning(length) ** 0.5 * 10 ** random.uniform(-1.5, 0) / sound.std()
    return np.asarray(sound, np.float32)


@torch.inference_mode()
def correlations(model: Module) -> dict[Module, Array]:
    """Return how each convolution's inputs move together on voice-like sound.

    The sound is made up, so that an export is the same everywhere and holds nobody's voice.
    """
    random, sums = np.random.default_rng(0), dict[Module, Any]()
    for _ in range(12):
        sound = normalised(np.concatenate([_syllable(random) for _ in range(10)]))
        x = torch.from_numpy(sound)[None, None]
        for layer in model.wav2vec2.feature_extractor.conv_layers:
            conv = layer.conv
            windows = x[0].unfold(1, *conv.kernel_size, *conv.stride).permute(1, 2, 0).flatten(1)
            sums[conv] = sums.get(conv, 0) + (windows.T @ windows).numpy()
            x = layer(x)
    return sums


def rounded(weight: Array, correlation: Array | None = None) -> tuple[Array, Array]:
    """Return integers with a column for each output, and each column's scale.

    Given the inputs' correlation, each weight's error is made up for by those not yet rounded, as
    in GPTQ (Frantar et al. 2023). Convolutions need that: they subtract nearly equal inputs.
    """
    scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / LARGEST_WEIGHT
    steps = (weight / scale[:, None]).T.copy()
    if correlation is not None:
        damping = (_DAMPING * correlation.diagonal().mean() + 1e-12) * np.eye(len(steps))
        spread = np.linalg.cholesky(np.linalg.inv(correlation + damping)).astype(np.float32)
        errors = np.zeros_like(steps)
        for row in range(len(steps)):
            wanted = steps[row] - spread[row, :row] @ errors[:row]
            steps[row] = np.rint(wanted).clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
            errors[row] = (wanted - steps[row]) / spread[row, row]
    return np.rint(steps).astype(np.int8), scale
