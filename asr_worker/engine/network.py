"""wav2vec2, XLS-R and MMS as a few operations, which the CPU and the GPU each do in their own way.

The weights stay in transformers' modules. Every value is a matrix with a row for each moment.
"""

from typing import Any, Protocol

from speech.pauses import FRAME

Module = Any

# A frame hears 400 samples: its own, and this many of the next.
OVERHANG = 400 - FRAME


class Operations[X](Protocol):
    def add(self, x: X, y: X) -> X: ...

    def gelu(self, x: X) -> X: ...

    def relu(self, x: X) -> X: ...

    def linear(self, x: X, *layers: Module) -> X:
        """Apply each layer, and lay the results side by side."""

    def norm(self, x: X, layer: Module) -> X: ...

    def norm_over_time(self, x: X, layer: Module) -> X: ...

    def convolve(self, x: X, layer: Module) -> X: ...

    def convolve_in_groups(self, x: X, layer: Module) -> X:
        """Apply the positional convolution, which keeps the number of rows."""

    def attend(self, queries_keys_values: X, heads: int) -> X: ...


def describes(config: dict[str, Any]) -> bool:
    activations = {config.get(key, "gelu") for key in ("hidden_act", "feat_extract_activation")}
    return (
        config.get("model_type") == "wav2vec2"
        and activations == {"gelu"}
        and list(config.get("conv_stride", [5, 2, 2, 2, 2, 2, 2])) == [5, 2, 2, 2, 2, 2, 2]
        and list(config.get("conv_kernel", [10, 3, 3, 3, 3, 2, 2])) == [10, 3, 3, 3, 3, 2, 2]
        and not config.get("add_adapter")
    )


def features[X](do: Operations[X], model: Module, x: X) -> X:
    """From samples to frames. Frame `n` hears the 400 samples from sample `320 n` on."""
    for index, layer in enumerate(model.wav2vec2.feature_extractor.conv_layers):
        x = do.convolve(x, layer.conv)
        if model.config.feat_extract_norm == "layer":
            x = do.norm(x, layer.layer_norm)
        elif index == 0:
            x = do.norm_over_time(x, layer.layer_norm)
        x = do.gelu(x)
    return x


def _attention[X](do: Operations[X], block: Module, x: X) -> X:
    projected = do.linear(x, block.q_proj, block.k_proj, block.v_proj)
    return do.linear(do.attend(projected, block.num_heads), block.out_proj)


def _feed_forward[X](do: Operations[X], block: Module, x: X) -> X:
    return do.linear(do.gelu(do.linear(x, block.intermediate_dense)), block.output_dense)


def _layers_with_norm_first[X](do: Operations[X], encoder: Module, x: X) -> X:
    for layer in encoder.layers:
        x = do.add(x, _attention(do, layer.attention, do.norm(x, layer.layer_norm)))
        x = do.add(x, _feed_forward(do, layer.feed_forward, do.norm(x, layer.final_layer_norm)))
        if adapter := layer.adapter_layer:
            narrow = do.relu(do.linear(do.norm(x, adapter.norm), adapter.linear_1))
            x = do.add(x, do.linear(narrow, adapter.linear_2))
    return do.norm(x, encoder.layer_norm)


def _layers_with_norm_last[X](do: Operations[X], encoder: Module, x: X) -> X:
    x = do.norm(x, encoder.layer_norm)
    for layer in encoder.layers:
        x = do.norm(do.add(x, _attention(do, layer.attention, x)), layer.layer_norm)
        x = do.norm(do.add(x, _feed_forward(do, layer.feed_forward, x)), layer.final_layer_norm)
    return x


def logits[X](do: Operations[X], model: Module, x: X) -> X:
    """From frames to each symbol's score."""
    projection, encoder = model.wav2vec2.feature_projection, model.wav2vec2.encoder
    x = do.linear(do.norm(x, projection.layer_norm), projection.projection)
    x = do.add(x, do.gelu(do.convolve_in_groups(x, encoder.pos_conv_embed.conv)))
    layers = (
        _layers_with_norm_first if model.config.do_stable_layer_norm else _layers_with_norm_last
    )
    return do.linear(layers(do, encoder, x), model.lm_head)
