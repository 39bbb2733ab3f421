"""The route on a CPU: export once, check the export against the original, and use every core."""

import json
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

from asr_worker.engine.agreement import NONE, Agreement
from asr_worker.engine.decoding import Decoder
from asr_worker.engine.helper import Helper
from asr_worker.engine.recogniser import Route
from asr_worker.engine.runtime import PRECISIONS, Export
from asr_worker.engine.sources import Source, export_folder, made_once
from asr_worker.engine.stretches import CTC_CUTTING, Stretch
from asr_worker.engine.words import Symbols, Word, read_frames
from speech import processes

logger = logging.getLogger(__name__)

NAMES = {
    "int8": "ONNX Runtime int8",
    "fp32": "ONNX Runtime int8, with fp32 convolutions",
    NONE: "transformers fp32, because the int8 export disagrees with it",
    None: "transformers fp32, until there is speech to check the export on",
}


class OnCpu:
    cutting = CTC_CUTTING

    def __init__(self, source: Source, cache: Path) -> None:
        self.source, self.helper = source, Helper(source, cache)
        self.lanes = ThreadPoolExecutor(processes.cores())
        self.ahead_ms = 2 * processes.cores() * self.cutting.longest_ms
        folder = made_once(export_folder(source.version, cache), self.helper.export)
        self.export = Export(folder)
        self.decoder = Decoder(source.folder, self.export.spellings)
        self.agreement = Agreement(self.export.spellings, PRECISIONS)
        # A cache can move to another machine, and a verdict must not.
        fingerprint = self.export.fingerprint()
        self.marks = {each: folder / f"{fingerprint}.{each}" for each in (NONE, *PRECISIONS[::-1])}
        self.verdict = next((each for each, mark in self.marks.items() if mark.exists()), None)
        if self.verdict is None:
            self.helper.load()
        else:
            self.helper.end()

    @property
    def name(self) -> str:
        return NAMES[self.verdict]

    @cached_property
    def _original(self) -> Route:
        from asr_worker.engine.original import Original

        return Original(self.source)

    def _hear(self, stretch: Stretch, convolutions: str) -> Symbols:
        logits = self.export.logits(stretch.samples, convolutions)
        return self.decoder.symbols(logits, stretch.places)

    def _hear_and_check(self, stretch: Stretch) -> Symbols:
        begun = self.lanes.map(partial(self.export.logits, stretch.samples), PRECISIONS)
        original = self.helper.logits(stretch.samples)
        exported = dict(zip(PRECISIONS, begun, strict=True))
        self.agreement.add(original, exported)
        self.verdict = self.agreement.verdict
        if self.verdict is not None:
            self.marks[self.verdict].write_text(json.dumps(self.agreement.distances))
            self.helper.end()
        if self.verdict == NONE:
            logger.warning("The int8 export disagrees with the model, and will not be used")
        return self.decoder.symbols(exported.get(self.verdict or NONE, original), stretch.places)

    def start(self, stretch: Stretch) -> Callable[[], Symbols]:
        if self.verdict is None:
            heard = self._hear_and_check(stretch)
            return lambda: heard
        if self.verdict == NONE:
            return self._original.start(stretch)
        return self.lanes.submit(self._hear, stretch, self.verdict).result

    def words(self, heard: list[Symbols]) -> list[Word]:
        return read_frames(heard, self.export.spellings)
