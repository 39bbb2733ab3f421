"""Tiers of timed text, in the files of ELAN and of Praat."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from praatio.utilities import textgrid_io
from praatio.utilities.errors import PraatioException

from speech.errors import InputError
from speech.tables import text_lines


class Annotation(NamedTuple):
    start_ms: int
    end_ms: int
    text: str


Tiers = Mapping[str, Sequence[Annotation]]

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"


def textgrid(tiers: Tiers, duration_ms: int) -> bytes:
    whole = {"xmin": 0, "xmax": duration_ms / 1000}
    rows = {name: [(a / 1000, b / 1000, text) for a, b, text in own] for name, own in tiers.items()}
    listed = [{"class": "IntervalTier", "name": n, "entries": e, **whole} for n, e in rows.items()]
    text: str = textgrid_io.getTextgridAsStr({**whole, "tiers": listed}, "long_textgrid", True)
    return text.encode()


def eaf(tiers: Tiers, wav: str, date: str) -> bytes:
    """`wav` is the name of the sound, which is to lie beside it."""
    about = {"AUTHOR": "", "DATE": date, "FORMAT": "3.0", "VERSION": "3.0"}
    root = Element("ANNOTATION_DOCUMENT", about)
    root.set(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    media = {"MEDIA_URL": f"file:///{wav}", "RELATIVE_MEDIA_URL": f"./{wav}"}
    SubElement(header, "MEDIA_DESCRIPTOR", media, MIME_TYPE="audio/x-wav")
    order = SubElement(root, "TIME_ORDER")
    for name, annotations in tiers.items():
        tier = SubElement(root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="default-lt")
        for *edges, text in annotations:
            own = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            own.set("ANNOTATION_ID", f"a{len(order) // 2 + 1}")
            for number, ms in enumerate(edges, 1):
                own.set(f"TIME_SLOT_REF{number}", slot := f"ts{len(order) + 1}")
                SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(ms))
            SubElement(own, "ANNOTATION_VALUE").text = text
    order[:] = sorted(order, key=lambda each: int(each.attrib["TIME_VALUE"]))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "UTF-8", xml_declaration=True))


def _of_eaf(text: str) -> Tiers:
    root = ElementTree.fromstring(text)
    ms = {each.get("TIME_SLOT_ID"): each.get("TIME_VALUE") for each in root.iter("TIME_SLOT")}
    tiers = {}
    for tier in root.iter("TIER"):
        rows = [
            (ms[own.get("TIME_SLOT_REF1")], ms[own.get("TIME_SLOT_REF2")], "".join(own.itertext()))
            for own in tier.iter("ALIGNABLE_ANNOTATION")
        ]
        # A linguist's own tier of morphemes may have no times.
        if all(start and end for start, end, _ in rows):
            tiers[tier.attrib["TIER_ID"]] = [
                Annotation(int(start or 0), int(end or 0), text.strip())
                for start, end, text in rows
            ]
    return tiers


def _of_textgrid(text: str) -> Tiers:
    return {
        tier["name"]: [
            Annotation(round(1000 * float(start)), round(1000 * float(end)), label)
            for start, end, label in tier["entries"]
        ]
        for tier in textgrid_io.parseTextgridStr(f"{text}\n")["tiers"]
        if tier["class"] == "IntervalTier"
    }


def read(content: bytes, name: str) -> Tiers:
    """Return each tier by its name in lower case, in the order of time."""
    text = "\n".join(text_lines(content, name)).lstrip("\ufeff \t\n")
    try:
        tiers = _of_eaf(text) if text.startswith("<") else _of_textgrid(text)
    except (
        SyntaxError,
        PraatioException,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise InputError(f"{name} is not a whole ELAN file or TextGrid", "unreadable") from error
    return {each.strip().casefold(): sorted(own) for each, own in tiers.items()}
