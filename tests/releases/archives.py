"""Read a release as a researcher would."""

import csv
import io
import tarfile

from community.site import site_language
from releases.building import build_release


def built():
    return build_release(site_language())[0]


def members(release, content):
    """Return an archive's files by their path below its top folders."""
    with release.files.get(content=content).file.open() as file, tarfile.open(fileobj=file) as tar:
        top = tar.getnames()[0].removesuffix("README.md")
        return {each.name.removeprefix(top): tar.extractfile(each).read() for each in tar}


def rows(table):
    return list(csv.DictReader(io.StringIO(table.decode()), delimiter="\t"))
