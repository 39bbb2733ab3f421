"""BLEU, chrF and chrF++, as sacreBLEU computes them."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF


def scores(written: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    metrics = {"BLEU": BLEU(), "chrF": CHRF(), "chrF++": CHRF(word_order=2)}
    return {
        name: round(metric.corpus_score(written, [references]).score, 1)
        for name, metric in metrics.items()
    }
