"""Any CTC model as transformers runs it: the measure of an export, and the route without one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from transformers import AutoModelForCTC

from asr_worker.engine import pretrained
from asr_worker.engine.decoding import Decoder
from asr_worker.engine.sources import Source
from asr_worker.engine.stretches import CTC_CUTTING, Stretch
from asr_worker.engine.words import Numbers, Symbols, Word, read_frames
from speech.audio import Samples


class Original:
    name = "transformers fp32"
    cutting = CTC_CUTTING
    ahead_ms = 0

    def __init__(self, source: Source, **settings: Any) -> None:
        model = pretrained.load_whole(AutoModelForCTC, source, **settings)
        self.model = model.eval()
        self.features = pretrained.features(source)
        self.spellings = pretrained.spellings(source, model.config)
        self.decoder = Decoder(source.folder, self.spellings)

    def logits(self, samples: Samples) -> Numbers:
        return pretrained.logits(self.model, self.features, samples)

    def _hear(self, stretch: Stretch) -> Symbols:
        return self.decoder.symbols(self.logits(stretch.samples), stretch.places)

    def start(self, stretch: Stretch) -> Callable[[], Symbols]:
        return partial(self._hear, stretch)

    def words(self, heard: list[Symbols]) -> list[Word]:
        return read_frames(heard, self.spellings)
