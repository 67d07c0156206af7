"""The key under which the spellings of a name meet. Queries import this: standard library only."""

import re
import unicodedata

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma "
    "tau upsilon phi chi psi omega"
)
_GREEK = str.maketrans(dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _GREEK_NAMES.split(), strict=True)))
_GREEK_SPACED = {letter: f" {name} " for letter, name in _GREEK.items()}
# Old records write beta as a sharp s. The marks must go before NFKD turns them into letters.
_LOOK_ALIKES = str.maketrans({"ß": "β", "’": "'", "′": "'", "´": "'", "∆": "δ", "®": " ", "™": " "})
# Each branch opens with its own character, which lets the search skip all others.
_IGNORED = re.compile(r"'(?<=[a-z]')s\b|,(?<=\d,)(?=\d{3}(?!\d))|[\u0300-\u036f]")
_WORD = re.compile(r"\d+|[^\W\d_]+")
_GAP_OUTSIDE_NUMBERS = re.compile(r"(?<!\d) | (?!\d)")


def split_words(text: str) -> list[str]:
    """Lower-case words and numbers, with Greek spelled out and without accents or possessives."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.translate(_LOOK_ALIKES)).lower().translate(_GREEK_SPACED)
    return _WORD.findall(_IGNORED.sub("", text.lower()))


def join_words(words: list[str] | tuple[str, ...]) -> str:
    """The key of words that `split_words` gave. Numbers stay apart: ERK1/2 is not ERK12."""
    return _GAP_OUTSIDE_NUMBERS.sub("", " ".join(words)).replace(" ", ".")


def normalise(text: str) -> str:
    """A key that ignores case, accents, hyphens, spaces and how Greek is written: "TNF-α" is "tnfalpha"."""
    return join_words(split_words(text))
