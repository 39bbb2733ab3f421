"""The route on a GPU: fill a buffer with stretches, and fill the next while that one runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import torch
from torch import Tensor

from asr_worker.engine.original import Original
from asr_worker.engine.packed import FRAMES_A_STRETCH, Packed
from asr_worker.engine.stretches import CTC_CUTTING, Stretch, normalised
from asr_worker.engine.words import Numbers, Symbols, Word, read_frames
from speech.audio import Samples
from speech.pauses import FRAME, FRAME_MS

# In frames. The smallest holds the longest stretch, and a larger than the largest is no faster.
SMALLEST, LARGEST = 1_024, 16_384
# The first convolution has 64 rows of 2-byte numbers for a frame, and three such are alive at once.
_BYTES_A_FRAME_AND_CHANNEL = 64 * 2 * 3
_SHARE_OF_FREE_MEMORY = 0.5


@dataclass
class _Entry:
    """A stretch and, once it is launched, where its answer will be."""

    stretch: Stretch
    answer: Tensor | None = None
    arrival: torch.cuda.Event | None = None
    error: Exception | None = None


@dataclass
class _Batch:
    entries: list[_Entry] = field(default_factory=list)
    frames: int = 0

    def has_room(self, entry: _Entry, capacity: int) -> bool:
        fits = self.frames + len(entry.stretch) <= capacity
        return fits and len(self.entries) < capacity // FRAMES_A_STRETCH


class OnGpu:
    """It runs on a CPU too, in full precision, which is how a machine without a GPU tests it."""

    cutting = CTC_CUTTING

    def __init__(self, original: Original, device: torch.device) -> None:
        self.spellings, self.normalises = original.spellings, original.features.do_normalize
        self.decoder = original.decoder
        self.packed, self.batch = Packed(original.model, device), _Batch()
        self.name, self.capacity = "packed batches", SMALLEST
        if device.type == "cuda":
            self.name = f"packed fp16 batches on {torch.cuda.get_device_name(device)}"
            budget = torch.cuda.mem_get_info(device)[0] * _SHARE_OF_FREE_MEMORY
            each = _BYTES_A_FRAME_AND_CHANNEL * original.model.config.conv_dim[0]
            while self.capacity < LARGEST and 2 * self.capacity * each <= budget:
                self.capacity *= 2

    @property
    def ahead_ms(self) -> int:
        return 3 * self.capacity * FRAME_MS

    def _logits(self, sounds: list[Samples], capacity: int) -> Tensor:
        inputs = list(map(normalised, sounds)) if self.normalises else sounds
        return self.packed.logits(inputs, capacity).float()

    def logits(self, samples: Samples) -> Numbers:
        return self._logits([samples], SMALLEST)[: len(samples) // FRAME - 1].cpu().numpy()

    def _run(self, entries: list[_Entry]) -> None:
        logits = self._logits([entry.stretch.samples for entry in entries], self.capacity)
        fetched = logits.to("cpu", non_blocking=True)
        arrival = torch.cuda.current_stream().record_event() if logits.is_cuda else None
        start = 0
        for entry in entries:
            rows = slice(start, start + len(entry.stretch) - 1)
            entry.answer, entry.arrival = fetched[rows], arrival
            start += len(entry.stretch)

    def _launch(self) -> None:
        entries, self.batch = self.batch.entries, _Batch()
        try:
            return self._run(entries)
        except Exception as error:
            if not isinstance(error, torch.OutOfMemoryError) or self.capacity == SMALLEST:
                for entry in entries:
                    entry.error = error
                return None
        # Only here, past the handler, has the failed attempt let go of its memory.
        self.capacity //= 2
        for entry in entries:
            self._add(entry)
        return None

    def _add(self, entry: _Entry) -> None:
        while not self.batch.has_room(entry, self.capacity):
            self._launch()
        self.batch.entries.append(entry)
        self.batch.frames += len(entry.stretch)

    def _wait(self, entry: _Entry) -> Symbols:
        while entry.answer is None:
            if entry.error:
                raise entry.error
            self._launch()
        if entry.arrival:
            entry.arrival.synchronize()
        return self.decoder.symbols(entry.answer.numpy(), entry.stretch.places)

    def start(self, stretch: Stretch) -> Callable[[], Symbols]:
        self._add(entry := _Entry(stretch))
        return partial(self._wait, entry)

    def words(self, heard: list[Symbols]) -> list[Word]:
        return read_frames(heard, self.spellings)
