"""Sentences or questions from a plain list, a table or a spreadsheet."""

from speech import tables
from speech.plain_lists import one_column

HEADINGS: tables.Headings = {
    "text": [
        *("sentence", "question", "prompt", "text", "sentences", "questions", "prompts"),
        *("oración", "frase", "pregunta", "texto", "oraciones", "frases", "preguntas"),
    ],
    "domain": ["domain", "sentence_domain", "topic", "dominio", "tema"],
    "source": ["source", "fuente"],
    "key": ["key", "clave", "verse", "versículo"],
}


def read_prompts(content: bytes, name: str) -> list[tables.Row]:
    """Return rows of `text`, and of `domain`, `source` and `key` where a header names them."""
    try:
        return list(tables.parse_table(content, name, HEADINGS, ["text"]))
    except tables.NoHeaderError:
        return one_column(content, name, "text")
