"""The words of full-text search. Both indexes are given them ready split, and so find the same sentences."""

import re
from functools import lru_cache

from minerai.linking.normalise import split_words

# Lucene would cut a much longer word in two, and SQLite would not.
_MAX_WORD = 60
_QUOTES = re.compile('["“”]')


@lru_cache(maxsize=256)
def words_of(text: str) -> str:
    """With a space between them."""
    return " ".join([word[:_MAX_WORD] for word in split_words(text)])


def phrases_of(typed: str) -> list[str]:
    """What stands between quotes is one phrase, and so is each other run without a space: COX-2."""
    parts = _QUOTES.split(typed)
    phrases = [*parts[1::2], *" ".join(parts[::2]).split()]
    return sorted({words for phrase in phrases if (words := words_of(phrase))})
