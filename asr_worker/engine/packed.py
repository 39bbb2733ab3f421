"""The network's operations in torch, on many stretches laid end to end in one buffer.

Nothing is padded to a neighbour's length, and no operation looks past a stretch's own rows. The
buffer has one size however full it is, so the same kernels run and round the same way.
"""

from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate, pairwise
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention.varlen import varlen_attn

from asr_worker.engine import network
from asr_worker.engine.network import OVERHANG, Module
from speech.audio import Samples
from speech.pauses import FRAME

# A buffer holds at most one stretch for this many of its frames.
FRAMES_A_STRETCH = 200


class Packed:
    """A copy of a model, ready for buffers."""

    def __init__(self, model: Module, device: torch.device) -> None:
        self.device = device
        self.dtype = torch.float16 if device.type == "cuda" else torch.float32
        positions = model.wav2vec2.encoder.pos_conv_embed.conv
        # Before the copy, which would share the class that holds the parametrization.
        torch.nn.utils.parametrize.remove_parametrizations(positions, "weight")
        self.model = deepcopy(model).requires_grad_(False).to(device, self.dtype)
        self.gap = positions.kernel_size[0] // 2
        self.has_flash = (
            device.type == "cuda"
            and torch.cuda.get_device_capability(device) >= (8, 0)
            and model.config.hidden_size // model.config.num_attention_heads % 8 == 0
        )
        self.prepared: dict[Module, tuple[Tensor, Tensor | None]] = {}

    @torch.inference_mode()
    def logits(self, stretches: Sequence[Samples], capacity: int) -> Tensor:
        """Return a row for every 320 samples. A stretch's last row is not a frame of its own."""
        edges = [0, *accumulate(len(each) // FRAME for each in stretches)]
        pinned = self.device.type == "cuda"
        buffer = torch.empty(capacity * FRAME + OVERHANG, pin_memory=pinned)
        np.concatenate(stretches, out=buffer.numpy()[: edges[-1] * FRAME])
        buffer.numpy()[edges[-1] * FRAME :] = 0
        samples = buffer.to(self.device, non_blocking=True).to(self.dtype)[:, None]
        do = _Operations(self, edges, capacity)
        return network.logits(do, self.model, network.features(do, self.model, samples))


class _Operations:
    def __init__(self, packed: Packed, edges: list[int], capacity: int) -> None:
        self.packed, self.edges = packed, edges
        self.spans = [(start, end - 1) for start, end in pairwise(edges)]
        # Each odd row between two stretches attends to itself, and so do the unused rows.
        bounds = [*(edge for span in self.spans for edge in span), *range(edges[-1], capacity, 128)]
        self.bounds = self._sent(np.array([*bounds, capacity], np.int32))
        self.longest = max(128, *(end - start for start, end in self.spans))
        own = [np.arange(*span) for span in self.spans]
        self.rows = self._sent(np.concatenate(own))
        apart = [rows + packed.gap * index for index, rows in enumerate(own)]
        self.rows_apart = self._sent(np.concatenate(apart))
        self.length_apart = capacity + packed.gap * (capacity // FRAMES_A_STRETCH)

    def _sent(self, numbers: np.ndarray) -> Tensor:
        tensor = torch.from_numpy(numbers)
        if self.packed.device.type == "cuda":
            tensor = tensor.pin_memory()
        return tensor.to(self.packed.device, non_blocking=True)

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        return x + y

    def gelu(self, x: Tensor) -> Tensor:
        return functional.gelu(x)

    def relu(self, x: Tensor) -> Tensor:
        return functional.relu(x)

    def linear(self, x: Tensor, *layers: Module) -> Tensor:
        if len(layers) == 1:
            return functional.linear(x, layers[0].weight, layers[0].bias)
        if layers[0] not in self.packed.prepared:
            self.packed.prepared[layers[0]] = (
                torch.cat([layer.weight for layer in layers]),
                torch.cat([layer.bias for layer in layers]),
            )
        return functional.linear(x, *self.packed.prepared[layers[0]])

    def norm(self, x: Tensor, layer: Module) -> Tensor:
        return functional.layer_norm(x, x.shape[1:], layer.weight, layer.bias, layer.eps)

    def norm_over_time(self, x: Tensor, layer: Module) -> Tensor:
        rows_a_frame = FRAME // 5
        for start, end in pairwise(self.edges):
            own = x[start * rows_a_frame : end * rows_a_frame - 1]
            variance, mean = torch.var_mean(own.float(), dim=0, correction=0)
            scale = layer.weight * torch.rsqrt(variance + layer.eps)
            torch.addcmul(layer.bias - mean * scale, own, scale, out=own)
        return x

    def _convolved(self, x: Tensor, layer: Module) -> Tensor:
        """Rows of channels are what torch calls a channels-last image, one pixel high."""
        if layer not in self.packed.prepared:
            weight = layer.weight[:, :, None].contiguous(memory_format=torch.channels_last)
            self.packed.prepared[layer] = weight, layer.bias
        image = functional.conv2d(
            x[None, None].permute(0, 3, 1, 2),
            *self.packed.prepared[layer],
            stride=(1, *layer.stride),
            padding=(0, *layer.padding),
            groups=layer.groups,
        )
        return image[0, :, 0].T.contiguous()

    def convolve(self, x: Tensor, layer: Module) -> Tensor:
        if layer.in_channels > 1:
            return self._convolved(x, layer)
        # Tensor cores want rows that are a multiple of 8 long.
        windows = x[:, 0].unfold(0, *layer.kernel_size, *layer.stride)
        spare = (0, -windows.shape[1] % 8)
        weight = functional.pad(layer.weight[:, 0], spare)
        return functional.linear(functional.pad(windows, spare), weight, layer.bias)

    def convolve_in_groups(self, x: Tensor, layer: Module) -> Tensor:
        apart = x.new_zeros(self.length_apart, x.shape[1])
        apart[self.rows_apart] = x[self.rows]
        result = torch.zeros_like(x)
        result[self.rows] = self._convolved(apart, layer)[self.rows_apart]
        return result

    def attend(self, queries_keys_values: Tensor, heads: int) -> Tensor:
        parts = queries, keys, values = torch.unflatten(
            queries_keys_values, 1, (3, heads, -1)
        ).unbind(1)
        if self.packed.has_flash:
            attended = varlen_attn(
                queries, keys, values, self.bounds, self.bounds, self.longest, self.longest
            )
            return cast(Tensor, attended).flatten(1)
        result = torch.zeros_like(queries, memory_format=torch.contiguous_format)
        for start, end in self.spans:
            q, k, v = (part[None, start:end].transpose(1, 2) for part in parts)
            result[start:end] = functional.scaled_dot_product_attention(q, k, v)[0].transpose(0, 1)
        return result.flatten(1)
