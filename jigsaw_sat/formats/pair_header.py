"""Telling whether the first row of a list of pairs is a header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.text import quoted
from jigsaw_sat.support.wording import option

_MOST_ALIKE = 0.8  # of the other rows are of one script, if a header is to stand out
_MOST_WORDS = 4  # of a column's name
_COLUMN_NAMES = """question answer problem solution term definition word translation meaning front
    back prompt response clue name formula symbol element country capital sum result singular plural
    phrase sentence expression vocabulary column side language
    english french german spanish italian portuguese dutch welsh irish polish russian latin greek
    arabic hebrew hindi chinese japanese korean turkish swedish frage antwort wort übersetzung
    begriff aufgabe lösung réponse mot traduction pregunta respuesta palabra traducción deutsch
    englisch französisch français anglais allemand español inglés
    вопрос ответ слово перевод русский английский שאלה תשובה מילה תרגום עברית אנגלית
    سؤال جواب السؤال الجواب الكلمة الترجمة 問題 答え 単語 意味 日本語 英語 问题 答案 中文 英文"""
_NAMES = {word + ending for word in _COLUMN_NAMES.split() for ending in ("", "s")}
_FILLERS = {"a", "b", "the", "in", "of", "its", "your", "correct", "s"}


def has_header(pairs: Sequence[tuple[str, str]]) -> bool:
    """Return whether the first row names the columns. Raise InvalidPuzzle if that is unclear."""
    first, *rest = pairs

    def stands_out(marked: Sequence[bool]) -> bool:
        """Return whether the first row is marked, and few of the others are."""
        return marked[0] and 4 * sum(marked[1:]) < len(pairs)

    names = [[*map(is_column_name, pair)] for pair in pairs]
    has_colons = all(text.endswith(":") for text in first)
    if all(names[0]) and stands_out([*map(any, names)]):
        return True
    if has_colons and rest and not any(text.endswith(":") for pair in rest for text in pair):
        return True
    capitals = [[text[0].isupper() for text in pair] for pair in pairs]
    if (
        any(text.casefold() in _NAMES for text in first)
        or stands_out([any(map(_has_column_name, pair)) for pair in pairs])
        or (len(rest) > 1 and all(capitals[0]) and not any(map(any, capitals[1:])))
        or _is_first_unlike(pairs)
    ):
        raise InvalidPuzzle(
            f"the first row, {quoted(first[0])} and {quoted(first[1])}, may be a header or a "
            f"pair: give {option('header', True)} or {option('header', False)}"
        )
    return False


def is_column_name(text: str) -> bool:
    """Return whether the text is wholly a usual name of a column, such as `German word:`."""
    return _has_column_name(text) and {*_words(text)} <= _NAMES | _FILLERS


def _has_column_name(text: str) -> bool:
    """Return whether the text is short, has no `?`, and has a word that often names a column."""
    words = _words(text)
    return len(words) <= _MOST_WORDS and "?" not in text and not _NAMES.isdisjoint(words)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def _is_first_unlike(pairs: Sequence[tuple[str, str]]) -> bool:
    """Return whether the first row is words, above a column of arithmetic or another script."""
    if len(pairs) < 3 or "sum" in map(_script, pairs[0]):
        return False
    for first, *rest in zip(*pairs, strict=True):
        [(script, rows)] = Counter(map(_script, rest)).most_common(1)
        if script != _script(first) and rows >= _MOST_ALIKE * len(rest):
            return True
    return False


def _script(text: str) -> str:
    """Return the Unicode script of the first letter, or "sum" for text with digits or operators."""
    if any(it.isnumeric() and not it.isalpha() for it in text) or re.search("[+=×÷*^√]", text):
        return "sum"
    script = unicodedata.name(next(filter(str.isalpha, text), "?"), "?").split()[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script
