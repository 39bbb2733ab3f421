"""Code to copy, for each way of loading a release."""

import json

from releases.formats import parquet
from releases.manifest import SUBSETS
from releases.models import Release, ReleaseFile


def snippets(release: Release, folder_url: str) -> dict[str, str]:
    """Return code by its title. All but the first two run in the folder that the second fills."""
    shards = [
        file.name for file in release.files.all() if file.content == ReleaseFile.Content.PARQUET
    ]
    if not (subsets := parquet.by_subset_and_split(shards)):
        return {}
    subset, splits = next(iter(subsets.items()))
    split = "train" if "train" in splits else next(iter(splits))
    kind = next(kind for kind, name in SUBSETS.items() if name == subset)
    code = release.language.code
    table = "cv-corpus-*/*/validated.tsv" if kind == "sentence" else f"sps-*/ss-corpus-{code}.tsv"
    files = "".join(
        f'    "{name}": [site + name for name in {json.dumps(names)}],\n'
        for name, names in splits.items()
    )
    return {
        "Hugging Face datasets": (
            "from datasets import load_dataset  # pip install datasets aiohttp\n\n"
            f'site = "{folder_url}"\n'
            f'data = load_dataset("parquet", data_files={{\n{files}}})'
        ),
        "curl": (
            f"site={folder_url}\n"
            'curl -fO "${site}SHA256SUMS"\n'
            'while read -r _ name; do curl -fO -C - "$site$name"; done < SHA256SUMS\n'
            "sha256sum -c SHA256SUMS\n"
            'for archive in *.tar.gz; do tar xzf "$archive"; done'
        ),
        "Lhotse": (
            "from lhotse import CutSet\n\n"
            f'data = CutSet.from_file("cuts-{subset}-{split}.jsonl.gz")'
        ),
        "pandas": (
            "from glob import glob\nimport pandas\n\n"
            f'data = pandas.read_csv(glob("{table}")[0], sep="\\t", keep_default_na=False)'
        ),
        "Croissant": (
            "import mlcroissant\n\n"
            f'data = mlcroissant.Dataset("croissant.json").records("{subset}")'
        ),
    }
