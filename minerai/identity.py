"""Ids that depend on content alone, so that they are the same in every store and every run."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from minerai.linking.normalise import normalise
from minerai.results import MAX_NAME_LENGTH


def content_id(*parts: object) -> str:
    # repr keeps the parts apart, whatever characters they hold; ascii keeps it the same in every Python.
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    return normalise(name)[:MAX_NAME_LENGTH]


def node_id(mention: Mapping[str, Any]) -> str:
    return mention["concept_id"] or f"{mention['type']}:{name_key(mention['text'])}"
