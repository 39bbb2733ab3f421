"""From sounds to words, the same way for every model and machine."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from asr_worker.engine.reading import Reader, Sound
from asr_worker.engine.stretches import Cutting, Stretch
from asr_worker.engine.words import Word
from speech.pauses import FRAME_MS


class Route(Protocol):
    """One way to run a model."""

    cutting: Cutting

    @property
    def name(self) -> str: ...

    @property
    def ahead_ms(self) -> int:
        """Return how much audio it must be given in advance to keep busy."""

    def start(self, stretch: Stretch) -> Callable[[], Any]:
        """Begin on a stretch, and return a function that waits for what was heard."""

    def words(self, heard: list[Any]) -> list[Word]: ...


@dataclass
class _Item[Key]:
    key: Key
    heard: list[Any] = field(default_factory=list)
    error: Exception | None = None


@dataclass(frozen=True)
class _Step[Key]:
    """A stretch under way or, with nothing to wait for, the end of an item."""

    item: _Item[Key]
    wait: Callable[[], Any] | None = None
    length_ms: int = 0


@dataclass(frozen=True)
class Recogniser:
    route: Route
    reader: Reader
    version: str

    def _steps[Key](self, sounds: Iterable[tuple[Key, Sound]]) -> Iterator[_Step[Key]]:
        for key, stretches in self.reader.read(sounds, self.route.cutting):
            item = _Item(key)
            try:
                for stretch in stretches:
                    yield _Step(item, self.route.start(stretch), len(stretch) * FRAME_MS)
            except Exception as error:
                item.error = error
            yield _Step(item)

    def _due[Key](self, steps: Iterable[_Step[Key]]) -> Iterator[_Step[Key]]:
        """Yield each step once enough work has begun behind it."""
        begun: deque[_Step[Key]] = deque()
        begun_ms = 0
        for step in steps:
            begun.append(step)
            begun_ms += step.length_ms
            while begun and (begun_ms > self.route.ahead_ms or not begun[0].wait):
                begun_ms -= begun[0].length_ms
                yield begun.popleft()
        yield from begun

    def transcribe[Key](
        self, sounds: Iterable[tuple[Key, Sound]]
    ) -> Iterator[tuple[Key, list[Word] | Exception]]:
        """Yield, in order, each sound's words or what went wrong with it alone."""
        for step in self._due(self._steps(sounds)):
            item = step.item
            if not step.wait:
                yield item.key, item.error or self.route.words(item.heard)
                continue
            try:
                item.heard.append(step.wait())
            except Exception as error:
                item.error = error

    def recognise(self, sound: Sound) -> list[Word]:
        ((_, words),) = self.transcribe([(None, sound)])
        if isinstance(words, Exception):
            raise words
        return words
