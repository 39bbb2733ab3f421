"""Make a student out of its teacher's own weights, so that it starts out nearly right.

Each part keeps the channels from which the others are best predicted, and is then fitted by least
squares to give what the teacher's part gave.
"""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

# The share that is kept of each convolution's channels. The first ones run most often.
_CHANNELS = (0.25, 0.5, 0.5, 0.5, 1, 1, 1)
# And of each layer's neurons. For the same speed, dropping whole layers does twice the harm.
_NEURONS = 5 / 12


def _telling(rows: Iterable[Tensor], weight: Tensor, number: int) -> Tensor:
    """Choose columns by pivoted Cholesky. `weight` is that of the layer which reads them."""
    gram: Any = sum(each.T @ each for each in rows)
    importance = weight.transpose(0, 1).flatten(1).square().sum(1)
    left, factors, chosen = gram.diagonal().clone(), gram.new_zeros(number, len(gram)), []
    for step in range(number):
        chosen.append(column := int((left * importance).argmax()))
        unexplained = gram[column] - factors[:step, column] @ factors[:step]
        factors[step] = unexplained / (left[column] + 1e-5 * gram[column, column] + 1e-20).sqrt()
        left = (left - factors[step].square()).clamp(min=0)
        left[chosen], importance[column] = -1, 1
    return torch.tensor(sorted(chosen))


def _fit(
    layer: Any, pairs: Iterable[tuple[Tensor, Tensor]], ridge: float, is_relative: bool
) -> None:
    """Move a layer's weights so that each input gives its output. Rows are moments."""
    known = torch.cat([layer.weight.flatten(1), layer.bias[:, None]], 1)
    gram, wanted = known.new_zeros(known.shape[1], known.shape[1]), torch.zeros_like(known.T)
    for given, output in pairs:
        sizes = output.norm(dim=1, keepdim=True)
        scale = 1 / (sizes + 0.1 * sizes.mean() + 1e-20) if is_relative else 1
        rows = torch.nn.functional.pad(given, (0, 1), value=1) * scale
        gram += rows.T @ rows
        wanted += rows.T @ (output * scale - rows @ known.T)
    pull = torch.diag(ridge * gram.diagonal() + 1e-6 * gram.diagonal().median() + 1e-20)
    known += torch.linalg.solve((gram + pull).double(), wanted.double()).T
    layer.weight.copy_(known[:, :-1].view_as(layer.weight))
    layer.bias.copy_(known[:, -1])


def _copy(to: Any, source: Any, outputs: Any = slice(None), inputs: Any = slice(None)) -> None:
    weight = source.weight[outputs]
    to.weight.copy_(weight[:, inputs] if weight.ndim > 1 else weight)
    to.bias.copy_(0 if source.bias is None else source.bias[outputs])


def _convolutions(student: Any, teacher: Any, sounds: Sequence[Tensor]) -> None:
    own, theirs = (each.wav2vec2.feature_extractor.conv_layers for each in (student, teacher))
    narrow = wide = [each[None, None] for each in sounds]
    inputs: Any = slice(None)
    for index, (new, old) in enumerate(zip(own, theirs, strict=True)):
        outputs = [old(each) for each in wide]
        kept: Any = slice(None)
        if (number := new.conv.out_channels) < old.conv.out_channels:
            rows = (each[0].T for each in outputs)
            kept = _telling(rows, theirs[index + 1].conv.weight, number)
        _copy(new.conv, old.conv, kept, inputs)
        if hasattr(old, "layer_norm"):
            _copy(new.layer_norm, old.layer_norm, kept)
        if index:
            shape = (*old.conv.kernel_size, *old.conv.stride)
            windows = (each[0].unfold(1, *shape).transpose(0, 1).flatten(1) for each in narrow)
            wanted = (old.conv(each)[0, kept].T for each in wide)
            # A norm follows, which makes the quiet moments count as much as the loud.
            _fit(new.conv, zip(windows, wanted, strict=True), ridge=3e-5, is_relative=True)
        narrow, wide, inputs = [new(each) for each in narrow], outputs, kept


def _embedded(model: Any, sound: Tensor) -> Any:
    base = model.wav2vec2
    x = base.feature_projection(base.feature_extractor(sound[None]).transpose(1, 2))[0]
    x = x + base.encoder.pos_conv_embed(x)
    if not model.config.do_stable_layer_norm:
        x = base.encoder.layer_norm(x)
    return x


def _halfway(layer: Any, x: Tensor, is_norm_first: bool) -> tuple[Tensor, Tensor]:
    """Return what a layer's feed-forward block is added to, and what that block is given."""
    if is_norm_first:
        x = x + layer.attention(layer.layer_norm(x))[0]
        return x[0], layer.final_layer_norm(x[0])
    x = layer.layer_norm(x + layer.attention(x)[0])
    return x[0], x[0]


def _finished(layer: Any, x: Tensor, is_norm_first: bool) -> Tensor:
    if not is_norm_first:
        x = layer.final_layer_norm(x)
    elif layer.adapter_layer:
        x = x + layer.adapter_layer(x)
    return x.unsqueeze(0)


def _neurons(block: Any, x: Tensor) -> Tensor:
    return torch.nn.functional.gelu(block.intermediate_dense(x))


def _layers(student: Any, teacher: Any, sounds: Sequence[Tensor]) -> None:
    is_norm_first = teacher.config.do_stable_layer_norm
    own, theirs = (model.wav2vec2.encoder for model in (student, teacher))
    narrow, wide = ([_embedded(model, each) for each in sounds] for model in (student, teacher))
    for new, old in zip(own.layers, theirs.layers, strict=True):
        block, whole = new.feed_forward, old.feed_forward
        sums = [x + whole(given) for x, given in (_halfway(old, x, is_norm_first) for x in wide)]
        halves = [_halfway(new, x, is_norm_first) for x in narrow]
        rows = (_neurons(whole, given) for _, given in halves)
        kept = _telling(rows, whole.output_dense.weight, block.output_dense.in_features)
        _copy(block.intermediate_dense, whole.intermediate_dense, kept)
        _copy(block.output_dense, whole.output_dense, inputs=kept)
        pairs = zip(halves, sums, strict=True)
        wanted = ((_neurons(block, given), y - x) for (x, given), y in pairs)
        _fit(block.output_dense, wanted, ridge=3e-3, is_relative=False)
        wide = [_finished(old, each, is_norm_first) for each in sums]
        narrow = [_finished(new, x + block(given), is_norm_first) for x, given in halves]


@torch.no_grad()
def student_of(teacher: Any, sounds: Sequence[Tensor]) -> Any:
    """`sounds` are a few minutes of speech, as the model takes it."""
    config = deepcopy(teacher.config)
    config.conv_dim = [int(n * share) for n, share in zip(config.conv_dim, _CHANNELS, strict=True)]
    config.intermediate_size, config.conv_bias = int(config.intermediate_size * _NEURONS), True
    student = type(teacher)(config).to(teacher.device).eval()
    pruned = (".feature_extractor.", ".feed_forward.")
    rest = {k: v for k, v in teacher.state_dict().items() if not any(each in k for each in pruned)}
    student.load_state_dict(rest, strict=False)
    _convolutions(student, teacher, sounds)
    _layers(student, teacher, sounds)
    return student
