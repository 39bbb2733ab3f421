"""The figures of a release, for its datasheet and the downloads page."""

from collections.abc import Iterable
from typing import Any

from releases.manifest import Clip


def summarise(clips: Iterable[Clip]) -> dict[str, Any]:
    figures = {"clips": 0, "ms": 0, "gold_ms": 0, "silver_ms": 0}
    speakers, models = set(), set()
    for clip in clips:
        figures["clips"] += 1
        figures["ms"] += clip.duration_ms
        speakers.add(clip.client_id)
        for part in clip.parts:
            if part.gold is not None:
                figures["gold_ms"] += part.end_ms - part.start_ms
            if part.silver:
                figures["silver_ms"] += part.end_ms - part.start_ms
                models.add(part.silver.model)
    return {**figures, "speakers": len(speakers), "silver_models": sorted(models)}
