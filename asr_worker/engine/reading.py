"""Decode and cut sounds: here, or in other processes when one could not keep a GPU fed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from itertools import islice

from asr_worker.engine.stretches import Cutting, Stretch, stretches
from speech import processes
from speech.audio import Samples

# It opens the audio. It must pickle, as a `partial` of a module's function does.
Sound = Callable[[], Iterable[Samples]]

_MOST_SENT_AT_ONCE = 64


def _streamed(sound: Sound, cutting: Cutting) -> Iterator[Stretch]:
    yield from stretches(sound(), cutting)


class Reader:
    def read[Key](
        self, sounds: Iterable[tuple[Key, Sound]], cutting: Cutting
    ) -> Iterator[tuple[Key, Iterator[Stretch]]]:
        """Yield each sound's stretches. What is wrong with a sound is raised as they are read."""
        return ((key, _streamed(sound, cutting)) for key, sound in sounds)


def _whole_if_short(sound: Sound, cutting: Cutting) -> list[Stretch] | None:
    found = list(islice(_streamed(sound, cutting), _MOST_SENT_AT_ONCE + 1))
    return found if len(found) <= _MOST_SENT_AT_ONCE else None


class PooledReader(Reader):
    def __init__(self, size: int) -> None:
        self.size, self.pool = size, processes.pool(size)
        for _ in range(size):
            self.pool.submit(_whole_if_short, list, Cutting(1000, 0))  # Start them all now.

    def _submit(self, sound: Sound, cutting: Cutting) -> Future[list[Stretch] | None]:
        try:
            return self.pool.submit(_whole_if_short, sound, cutting)
        except BrokenProcessPool:
            self.pool = processes.pool(self.size)
            return self.pool.submit(_whole_if_short, sound, cutting)

    def _fetched(
        self, begun: Future[list[Stretch] | None], sound: Sound, cutting: Cutting
    ) -> Iterator[Stretch]:
        try:
            found = begun.result()
        except BrokenProcessPool:  # A decoder crashed, and perhaps on another sound.
            with processes.pool(1) as alone:
                found = alone.submit(_whole_if_short, sound, cutting).result()
        yield from _streamed(sound, cutting) if found is None else found

    def read[Key](
        self, sounds: Iterable[tuple[Key, Sound]], cutting: Cutting
    ) -> Iterator[tuple[Key, Iterator[Stretch]]]:
        begun: deque[tuple[Key, Iterator[Stretch]]] = deque()
        for key, sound in sounds:
            begun.append((key, self._fetched(self._submit(sound, cutting), sound, cutting)))
            if len(begun) > 4 * self.size:
                yield begun.popleft()
        yield from begun
