"""Write a wav2vec2 model as ONNX graphs with 8-bit arithmetic."""

import json
import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import IO, Any

import numpy as np
import onnx
from accelerate.utils import align_module_device
from onnx import helper, numpy_helper

from asr_worker.engine import network, rounding
from asr_worker.engine.network import Module
from asr_worker.engine.original import Original
from asr_worker.engine.rounding import Array

# A narrower layer costs little, and has too few terms to even out its rounding.
_NARROWEST_ROUNDED = 128
# GELU never goes below minus this.
_LEAST_ROW = 0.17
_PAGE = 65_536
_RUNTIME = "com.microsoft"


def _parameters(layer: Module) -> tuple[Array, Array]:
    with align_module_device(layer, "cpu"):
        weight = layer.weight.detach().numpy()
        bias = (
            np.zeros(len(weight), np.float32) if layer.bias is None else layer.bias.detach().numpy()
        )
        return weight, bias


class _Graph:
    """Each operation adds nodes and returns the name of their result. Weights go to a file."""

    def __init__(self, weights: IO[bytes], correlations: dict[Module, Array]) -> None:
        """A convolution that is not in `correlations` keeps its full precision."""
        self.weights, self.correlations = weights, correlations
        self.names = map("v{}".format, count())
        self.inputs: list[str] = []
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.normed: set[str] = set()
        # Values whose rows differ widely in size, since no norm came just before.
        self.uneven: set[str] = set()

    def given(self, name: str) -> str:
        self.inputs.append(name)
        return name

    def _constant(self, value: Array) -> str:
        tensor = numpy_helper.from_array(value, next(self.names))
        if value.nbytes > _PAGE:
            offset = self.weights.seek(-self.weights.tell() % _PAGE, os.SEEK_CUR)
            self.weights.write(tensor.raw_data)
            name = Path(self.weights.name).name
            onnx.external_data_helper.set_external_data(tensor, name, offset, value.nbytes)
            tensor.ClearField("raw_data")
            # Protobuf frees a cleared field only with its message.
            tensor = onnx.TensorProto.FromString(tensor.SerializeToString())
        self.constants.append(tensor)
        return tensor.name

    def _node(self, kind: str, *inputs: str | Array | list[int], **settings: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(np.asarray(x)) for x in inputs]
        self.nodes.append(helper.make_node(kind, names, [next(self.names)], **settings))
        return str(self.nodes[-1].output[0])

    def _product(
        self, x: str, weight: Array, bias: Array, is_even: bool, correlation: Array | None = None
    ) -> str:
        """The runtime rounds all of `x` on one scale, so uneven rows are first made one size."""
        if min(weight.shape) < _NARROWEST_ROUNDED:
            return self._node("Gemm", x, weight.T, bias)
        integers = rounding.rounded(weight, correlation)
        if is_even:
            return self._node("DynamicQuantizeMatMul", x, *integers, "", bias, domain=_RUNTIME)
        sizes = self._node("ReduceMax", x, [1])
        sizes = self._node("Max", sizes, np.array(_LEAST_ROW, np.float32))
        even = self._node("Mul", x, self._node("Reciprocal", sizes))
        product = self._node("DynamicQuantizeMatMul", even, *integers, domain=_RUNTIME)
        return self._node("Add", self._node("Mul", product, sizes), bias)

    def add(self, x: str, y: str) -> str:
        return self._node("Add", x, y)

    def gelu(self, x: str) -> str:
        result = self._node("Gelu", x, approximate="tanh")  # It errs less than rounding.
        if x not in self.normed:
            self.uneven.add(result)
        return result

    def relu(self, x: str) -> str:
        return self._node("Relu", x)

    def linear(self, x: str, *layers: Module) -> str:
        weights, biases = zip(*map(_parameters, layers), strict=True)
        return self._product(
            x, np.concatenate(weights), np.concatenate(biases), x not in self.uneven
        )

    def norm(self, x: str, layer: Module) -> str:
        result = self._node("LayerNormalization", x, *_parameters(layer), epsilon=layer.eps)
        self.normed.add(result)
        return result

    def norm_over_time(self, x: str, layer: Module) -> str:
        """`x` is a slice. The whole stretch's moments come as inputs, from `runtime.py`."""
        weight, bias = _parameters(layer)
        scale = self._node("Div", weight, self.given("deviation"))
        shift = self._node("Sub", bias, self._node("Mul", self.given("mean"), scale))
        return self._node("Add", self._node("Mul", x, scale), shift)

    def convolve(self, x: str, layer: Module) -> str:
        """Lay each window's rows side by side, which makes the convolution a matrix product."""
        weight, bias = _parameters(layer)
        (width,), (stride,) = layer.kernel_size, layer.stride
        rows = self._node("Squeeze", self._node("Shape", x, end=1))
        starts = self._node(
            "Range", np.array(0), self._node("Sub", rows, np.array(width - 1)), np.array(stride)
        )
        windows = self._node("Add", self._node("Unsqueeze", starts, [1]), np.arange(width))
        flat = self._node("Flatten", self._node("Gather", x, windows))
        weight = weight.transpose(0, 2, 1).reshape(len(weight), -1)
        if layer not in self.correlations:
            return self._node("Gemm", flat, weight.T, bias)
        return self._product(flat, weight, bias, x not in self.uneven, self.correlations[layer])

    def convolve_in_groups(self, x: str, layer: Module) -> str:
        """Multiply the spectra of overlapping blocks: a sixth of the work, for so wide a kernel."""
        weight, bias = _parameters(layer)
        channels, group, width = weight.shape
        size, hop, groups = 2 * width, width + 1, channels // group
        rows = self._node("Shape", x, end=1)
        starts = self._node("Range", np.array(0), self._node("Squeeze", rows), np.array(hop))
        windows = self._node("Add", self._node("Unsqueeze", starts, [1]), np.arange(size))
        blocks = self._node("Gather", self._node("Pad", x, [width // 2, 0, size, 0]), windows)

        # A complex number is two reals, and the way back sums the four products of two of them.
        waves = np.fft.rfft(np.eye(size), axis=0)
        forth = np.stack([waves.real, waves.imag], axis=1).reshape(-1, size)
        gains = np.fft.rfft(weight.reshape(groups, group, group, width), size).T
        kernel = np.concatenate([gains.real, -gains.imag], axis=2).transpose(0, 3, 1, 2)
        real, imaginary = (np.fft.irfft(unit * np.eye(hop))[:, :hop].T for unit in (1, 1j))
        back = np.stack([real, imaginary, imaginary, -real], axis=2).reshape(hop, -1)

        spectra = self._node("MatMul", forth.astype(np.float32), blocks)
        spectra = self._node("Reshape", spectra, [-1, hop, 2, groups, group])
        spectra = self._node("Transpose", spectra, perm=[1, 3, 0, 2, 4])
        products = self._node("MatMul", self._node("Reshape", spectra, [0, 0, -1, group]), kernel)
        products = self._node("Reshape", products, [hop, groups, -1, 4, group])
        products = self._node("Transpose", products, perm=[2, 0, 3, 1, 4])
        products = self._node("Reshape", products, [0, -1, channels])
        result = self._node(
            "Flatten", self._node("MatMul", back.astype(np.float32), products), axis=2
        )
        return self._node("Add", self._node("Slice", result, [0], rows), bias)

    def attend(self, queries_keys_values: str, heads: int) -> str:
        parts = [next(self.names) for _ in range(3)]
        batch = self._node("Unsqueeze", queries_keys_values, [0])
        self.nodes.append(helper.make_node("Split", [batch], parts, axis=2, num_outputs=3))
        attended = self._node("MultiHeadAttention", *parts, num_heads=heads, domain=_RUNTIME)
        return self._node("Squeeze", attended, [0])


def _write(
    part: Callable[[_Graph, Module, str], str],
    model: Module,
    file: Path,
    correlations: dict[Module, Array],
) -> None:
    with file.with_suffix(".weights").open("wb") as weights:
        graph = _Graph(weights, correlations)
        result = part(graph, model, graph.given("x"))
    *given, returned = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, None])
        for name in (*graph.inputs, result)
    )
    whole = helper.make_graph(graph.nodes, file.stem, given, [returned], graph.constants)
    versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
    onnx.save(helper.make_model(whole, opset_imports=versions, ir_version=9), file)


def write(original: Original, folder: Path) -> None:
    model = original.model
    folder.mkdir()
    about = {"spellings": original.spellings, "normalises": original.features.do_normalize}
    if model.config.feat_extract_norm != "layer":
        first = model.wav2vec2.feature_extractor.conv_layers[0]
        weight, bias = _parameters(first.conv)
        np.savez(folder / "first.npz", weight=weight[:, 0], bias=bias, eps=first.layer_norm.eps)
    (folder / "about.json").write_text(json.dumps(about))
    _write(network.features, model, folder / "features-fp32.onnx", {})
    _write(network.features, model, folder / "features-int8.onnx", rounding.correlations(model))
    _write(network.logits, model, folder / "logits.onnx", {})
