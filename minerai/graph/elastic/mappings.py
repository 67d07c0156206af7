"""The indexes' settings and strict mappings. entries.py explains the fields."""

from typing import Any

LAYOUT = 1
KINDS = ("documents", "statements", "edges", "concepts")
"""Each is behind an alias. A fifth, `stale`, exists only while an update is unfinished."""

# Every structure costs indexing time, so a field is searchable or sortable only if a query needs it.
_KEPT = {"type": "object", "enabled": False}
_TERM = {"type": "keyword"}
_SEARCHED = {"type": "keyword", "doc_values": False}
_COUNTED = {"type": "keyword", "index": False}
_SHOWN = {"type": "keyword", "index": False, "doc_values": False}
_FLAG = {"type": "boolean", "doc_values": False}
_NUMBER = {"type": "long"}
_SORTED_NUMBER = {"type": "integer", "index": False}
_SCORE = {"type": "double"}
_ENDS = {
    "subject": _TERM,
    "predicate": _TERM,
    "object": _TERM,
    "subject_type": _SEARCHED,
    "object_type": _SEARCHED,
}

_FIELDS: dict[str, dict[str, Any]] = {
    "documents": {
        "id": _TERM,
        "source": _SEARCHED,
        "mined": _FLAG,
        "refusal": _SEARCHED | {"ignore_above": 8000},
        "file_key": _SHOWN,
        "mention_count": _SORTED_NUMBER,
        "spellings": _KEPT,
        "spelling_ids": _TERM,
        "record": _KEPT,
        "mentions": _KEPT,
    },
    "statements": {
        "document": _TERM,
        "position": _SORTED_NUMBER,
        "edge": _TERM,
        **dict.fromkeys(_ENDS, _SEARCHED),
        "source": _SEARCHED,
        "year": _NUMBER,
        "standing": _SORTED_NUMBER,
        "score": _SCORE,
        "best": _FLAG,
        "claim": _COUNTED,
        # minerai splits the words itself. The search analyzer does much the same for other clients.
        "words": {"type": "text", "analyzer": "whitespace", "search_analyzer": "typed", "norms": False},
        "record": _KEPT,
    },
    "edges": {
        "id": _TERM,
        **_ENDS,
        "support": _NUMBER,
        "score": _SCORE,
        "tallies": {
            "type": "nested",
            "properties": {
                "source": _SEARCHED,
                "year": _NUMBER,
                # Were it indexed, a sort by its sum would skip edges by their single values.
                "support": _SORTED_NUMBER,
                "score": _SCORE,
                "rank": _SCORE | {"index": False},
            },
        },
        "record": _KEPT,
    },
    "concepts": {
        "id": _TERM,
        "keys": _SEARCHED
        | {
            "fields": {
                "trigrams": {"type": "text", "analyzer": "trigrams", "norms": False, "index_options": "docs"}
            }
        },
        "popularity": _SORTED_NUMBER,
        "spellings": _KEPT,
        "record": _KEPT,
    },
    "stale": {"id": _COUNTED, "bucket": _NUMBER, "edges": _KEPT, "spellings": _KEPT},
}

_ANALYSIS = {
    "statements": {
        "tokenizer": {"typed": {"type": "pattern", "pattern": r"\p{L}+|\p{Nd}+", "group": 0}},
        "analyzer": {
            "typed": {"type": "custom", "tokenizer": "typed", "filter": ["lowercase", "asciifolding"]}
        },
    },
    "concepts": {
        "tokenizer": {"trigrams": {"type": "ngram", "min_gram": 3, "max_gram": 3}},
        "analyzer": {"trigrams": {"type": "custom", "tokenizer": "trigrams"}},
    },
}


def definition(kind: str, shards: int = 1) -> dict[str, Any]:
    """The body that creates an index."""
    # The writer refreshes, so that readers see an update in a few large steps.
    settings = {"number_of_shards": shards, "auto_expand_replicas": "0-1", "refresh_interval": "-1"}
    return {
        "settings": settings | ({"analysis": _ANALYSIS[kind]} if kind in _ANALYSIS else {}),
        "mappings": {"dynamic": "strict", "properties": _FIELDS[kind]},
    }
