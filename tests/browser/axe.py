"""What axe-core finds wrong with a page."""

import sys
from pathlib import Path

from tests.data import needs

_AXE = Path(sys.prefix, "axe/node_modules/axe-core/axe.min.js")
_CHECK = """async () => {
    const values = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const { violations } = await axe.run({ runOnly: { type: "tag", values } });
    const found = violations.flatMap(({ id, nodes }) => nodes.map((n) => `${id} ${n.target}`));
    const isTooWide = document.documentElement.scrollWidth > innerWidth;
    return isTooWide ? [...found, "scrolls sideways"] : found;
}"""


def add_to(page):
    needs(_AXE.exists(), "axe-core")
    page.add_init_script(path=_AXE)


def problems(page):
    return page.evaluate(_CHECK)
