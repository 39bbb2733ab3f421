"""The share of a simulated campaign in each split: `-m benchmarks.campaign SEED [raw]`."""

import sys

from benchmarks import simulation  # isort: skip  # noqa: F401

from community.site import prepare_site, site_language
from releases.building import build_release
from tests import campaign

if __name__ == "__main__":
    prepare_site()
    clips = None if sys.argv[2:] else campaign.REAL_CLIPS
    *_, (release, _) = campaign.run(
        int(sys.argv[1]), lambda: build_release(site_language()), 14, clips=clips
    )
    read = release.statistics["sentence"]
    print(
        *(
            f"{s['name']} {100 * s['clips'] / read['clips']:.1f}% ({s['speakers']})"
            for s in read["splits"]
        )
    )
