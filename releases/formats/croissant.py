"""Croissant 1.0 metadata, over the Parquet shards in the same folder."""

import json
import mimetypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from releases.formats import parquet
from releases.formats.datasheet import citation
from releases.manifest import Edition
from releases.models import ReleaseFile

_OWN_TERMS = (
    "citeAs column equivalentProperty extract field fileProperty fileObject fileSet format includes"
    " isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace"
    " samplingRate separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _OWN_TERMS.split()},
}
_TYPES = {".parquet": "application/x-parquet", ".gz": "application/gzip", ".md": "text/markdown"}


def media_type(name: str) -> str:
    return _TYPES.get(Path(name).suffix) or mimetypes.guess_type(name)[0] or "text/plain"


def _records(subset: str) -> dict[str, Any]:
    types = dict.fromkeys(parquet.TEXT_COLUMNS, "sc:Text")
    types |= dict.fromkeys(parquet.NUMBER_COLUMNS, "sc:Integer") | {"audio": "sc:AudioObject"}
    return {
        "@type": "cr:RecordSet",
        "@id": subset,
        "name": subset,
        "field": [
            {
                "@type": "cr:Field",
                "@id": f"{subset}/{column}",
                "dataType": data_type,
                "source": {"fileSet": {"@id": f"{subset}-shards"}, "extract": {"column": column}},
            }
            for column, data_type in types.items()
        ],
    }


def write(edition: Edition, files: Sequence[ReleaseFile], folder: Path) -> Path:
    shards = [file.name for file in files if file.content == ReleaseFile.Content.PARQUET]
    subsets = parquet.by_subset_and_split(shards)
    objects = [
        {
            "@type": "cr:FileObject",
            "@id": file.name,
            "name": file.name,
            "contentUrl": file.name,
            "contentSize": f"{file.size} B",
            "encodingFormat": media_type(file.name),
            "sha256": file.sha256,
        }
        for file in files
    ]
    sets = [
        {
            "@type": "cr:FileSet",
            "@id": f"{subset}-shards",
            "name": f"{subset}-shards",
            "encodingFormat": _TYPES[".parquet"],
            "includes": f"{subset}-*.parquet",
        }
        for subset in subsets
    ]
    dataset = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": f"rimay-{edition.code}",
        "description": f"Read and spontaneous speech in {edition.language}. See README.md.",
        "inLanguage": edition.code,
        "license": "https://creativecommons.org/publicdomain/zero/1.0/",
        "version": f"{edition.version}.0",
        "datePublished": edition.day.isoformat(),
        "citeAs": citation(edition),
        "distribution": [*objects, *sets],
        "recordSet": [_records(subset) for subset in subsets],
    }
    (path := folder / "croissant.json").write_text(json.dumps(dataset, indent=1) + "\n")
    return path
