"""A run's training loss and its error on dev, as a picture."""

from collections.abc import Sequence
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import gettext as _

# The same as numbers: the fields of each `training.progress.Point`.
POINTS = "curves.json"
_WIDTH, _HEIGHT = 340, 130


def _panel(title: str, values: dict[float, float | None], seconds: float) -> dict[str, Any]:
    known = {at: each for at, each in values.items() if each is not None}
    top = max(known.values(), default=0) or 1
    dots = [
        (round(_WIDTH * at / seconds), round(_HEIGHT * (1 - each / top)))
        for at, each in known.items()
    ]
    last = f": {list(known.values())[-1]:.2f}" if known else ""
    return {"title": title + last, "top": f"{top:.1f}", "dots": dots}


def svg(points: Sequence[dict[str, Any]], measure: str) -> str:
    seconds = max(points[-1]["seconds"], 1)
    titles = {"loss": _("Training loss"), "dev": _("%s on dev") % measure}
    panels = [
        _panel(title, {each["seconds"]: each[name] for each in points}, seconds)
        for name, title in titles.items()
    ]
    context = {"panels": panels, "duration_ms": round(1000 * seconds)}
    return render_to_string("asr_worker/curves.svg", context)
