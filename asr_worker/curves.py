"""A run's training loss and its error on dev, as a picture."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.template.loader import render_to_string

if TYPE_CHECKING:
    from asr_worker.training.progress import Point

_WIDTH, _HEIGHT = 520, 130


def _panel(title: str, values: dict[float, float | None], seconds: float) -> dict[str, Any]:
    known = {at: each for at, each in values.items() if each is not None and math.isfinite(each)}
    top = max(known.values(), default=0) or 1
    dots = [
        (round(_WIDTH * at / seconds), round(_HEIGHT * (1 - each / top)))
        for at, each in known.items()
    ]
    last = f": {list(known.values())[-1]:.2f}" if known else ""
    return {"title": title + last, "top": f"{top:.1f}", "dots": dots}


def svg(points: Sequence["Point"], measure: str) -> str:
    seconds = max(points[-1].seconds, 1)
    panels = [
        _panel("Training loss", {each.seconds: each.loss for each in points}, seconds),
        _panel(f"{measure} on dev", {each.seconds: each.dev for each in points}, seconds),
    ]
    context = {"panels": panels, "duration_ms": round(1000 * seconds), "updates": points[-1].update}
    return render_to_string("asr_worker/curves.svg", context)
