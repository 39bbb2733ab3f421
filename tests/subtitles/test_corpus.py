import pytest

from speech.errors import InputError
from subtitles.training import corpus
from subtitles.training.corpus import Pair


def test_cleaning_follows_the_papers_rules_and_says_why():
    pairs = {
        ("1. ¿Me conoces?", "1. ¿Riqsiwankichu?"): "",
        ("me conoces", "riqsiwankichu"): "repeated",
        ("Mira www.ejemplo.pe", "Qhaway"): "a URL",
        ("12.", "12."): "no words, or only numbering",
        ("Hola", ""): "no words, or only numbering",
        ("a = b + c * # @ %", "a = b"): "more symbols than words",
        ("Sí", "Arí, chay hinapunim"): "over five times apart in length",
        ("Tengo frío.", "Chiriwanmi."): "in the test set",
    }
    kept, dropped = corpus.clean([Pair(*each) for each in pairs], [Pair("tengo frío", "")])
    assert kept == [Pair("¿Me conoces?", "¿Riqsiwankichu?")]
    assert [reason for _, reason in dropped] == list(pairs.values())[1:]


def read(folder, *contents):
    files = [folder / f"{at}.txt" for at in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_bytes(content.encode("cp1252"))
    return [(each.spanish, each.quechua) for each in corpus.read(files)]


@pytest.mark.parametrize(
    "contents",
    [
        ["ojo\r\npan\r\n\r\n", "ñawi\nt’anta"],
        ["\nojo\n\npan", "ñawi\nt'anta\n"],
        ["Mi lista\n\nQUECHUA;Español\nñawi;ojo\n;\nt'anta;pan\n"],
    ],
)
def test_parallel_text_is_read_however_it_was_saved(tmp_path, contents):
    assert read(tmp_path, *contents) == [("ojo", "ñawi"), ("pan", "t'anta")]


def test_files_that_do_not_line_up_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"has 3 lines and .* has 2"):
        read(tmp_path, "ojo\nagua\npan", "ñawi\nt'anta")


def test_a_held_out_sentence_takes_all_its_translations_along():
    train, held = corpus.set_aside([Pair(f"frase {n % 40}", str(n)) for n in range(120)], 9)
    assert len(held) == 6
    assert not {each.spanish for each in train} & {each.spanish for each in held}
