"""What a release says of itself in words."""

import json
import re
from typing import Any

from django.template.loader import render_to_string
from django.utils import translation

from releases.anonymity import SMALLEST_GROUP
from releases.formats import parquet
from releases.manifest import SUBSETS, Edition


def citation(edition: Edition) -> str:
    language = re.sub(r"[\\{}%&#$_^~]", "", edition.language)
    return (
        f"@misc{{rimay_{edition.code}_{edition.version.replace('.', '_')},\n"
        f"  author = {{{{Speakers of {language}}}}},\n"
        f"  title = {{Rimay speech corpus of {language} ({edition.code}), {edition.version}}},\n"
        f"  year = {{{edition.day.year}}},\n"
        "  note = {CC0 1.0}\n"
        "}"
    )


def text(edition: Edition, statistics: dict[str, Any]) -> str:
    context = {
        **statistics,
        "subsets": {name: statistics[kind] for kind, name in SUBSETS.items()},
        "edition": edition,
        "group": SMALLEST_GROUP,
        "citation": citation(edition),
    }
    with translation.override("en"):
        return render_to_string("releases/datasheet.md", context)


def front_matter(edition: Edition, shards: list[str]) -> str:
    """Return the YAML from which `datasets` learns a folder's subsets and splits."""
    configs = [
        {
            "config_name": subset,
            "data_files": [{"split": split, "path": names} for split, names in splits.items()],
        }
        for subset, splits in parquet.by_subset_and_split(shards).items()
    ]
    fields = {"license": "cc0-1.0", "language": [edition.code], "configs": configs}
    return (
        "---\n" + "".join(f"{key}: {json.dumps(each)}\n" for key, each in fields.items()) + "---\n"
    )
