"""How much waits for people."""

from community.models import Language
from recordings.models import Segment
from validation import proposals, queues, reports


def backlogs(language: Language) -> dict[str, int]:
    return {
        "listening": queues.awaiting_listeners(language).count(),
        "writing": queues.awaiting_text(language, Segment.Text.MISSING).count(),
        "reviewing": queues.awaiting_text(language, Segment.Text.PROPOSED).count(),
        "proposals": proposals.waiting(language).count(),
        "reports": reports.open_reports(language).count(),
    }
