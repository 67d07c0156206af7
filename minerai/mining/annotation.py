"""A text's findings as the mentions and statements of one document.

They are plain dictionaries with the fields of `Mention` and `Statement`, in order: validating each one
would take longer than the rest of indexing.
"""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from minerai.identity import content_id, node_id
from minerai.mining.findings import Findings, FoundMention
from minerai.results import Annotation, Document, Plain

_bounds = itemgetter("section_index", "sentence_start", "sentence_end")


def annotate(document: Document, findings: Findings) -> Annotation:
    plain = document.model_dump()
    return Annotation.model_validate(
        {"mentions": mentions_of(plain, findings["mentions"]), "statements": statements_of(plain, findings)}
    )


def mentions_of(document: Mapping[str, Any], found: Sequence[FoundMention]) -> list[Plain]:
    places, mentions = _places(document, found, found), []
    for one in found:
        place, argument = places[_bounds(one)], _argument(one)
        id_ = content_id(place["id"], argument["spans"], argument["type"])
        mentions.append({**place, **argument, "id": id_, "score": one["score"]})
    return mentions


def statements_of(document: Mapping[str, Any], findings: Findings) -> list[Plain]:
    if not findings["statements"]:
        return []
    found, statements = findings["mentions"], []
    places = _places(document, found, [found[stated["subject"]] for stated in findings["statements"]])
    for stated in findings["statements"]:
        subject, object_ = _argument(found[stated["subject"]]), _argument(found[stated["object"]])
        # Two names of one thing, such as an abbreviation and its long form, state no relation.
        if node_id(subject) == node_id(object_):
            continue
        place, task, label = places[_bounds(found[stated["subject"]])], stated["task"], stated["label"]
        statements.append(
            {
                **place,
                "id": content_id(place["id"], subject["spans"], object_["spans"], task, label),
                "task": task,
                "label": label,
                "predicate": stated["predicate"],
                "score": stated["score"],
                "negated": stated["negated"],
                "speculative": stated["speculative"],
                "subject": subject,
                "object": object_,
                "year": document["year"],
                "retracted": document["retracted"],
            }
        )
    return statements


def _argument(found: FoundMention) -> Plain:
    return {
        "text": found["text"],
        "spans": [(found["start"], found["end"])],
        "type": found["type"],
        "concept_id": found["concept_id"],
        "name": found["name"] or found["text"],
    }


def _places(
    document: Mapping[str, Any], mentions: Sequence[FoundMention], wanted: Iterable[FoundMention]
) -> dict[tuple[int, int, int], Plain]:
    """A sentence's id counts its repeats instead of its offset, and so outlives edits around it."""
    places, repeats, needed = {}, dict[str, int](), set(map(_bounds, wanted))
    for bounds in dict.fromkeys(map(_bounds, mentions)):
        index, start, end = bounds
        section = document["sections"][index]
        sentence = section["text"][start:end]
        repeats[sentence] = repeats.get(sentence, -1) + 1
        if bounds in needed:
            places[bounds] = {
                "id": content_id(document["id"], sentence, repeats[sentence]),
                "document_id": document["id"],
                "source": document["source"],
                "section": section["name"],
                "section_index": index,
                "sentence_start": start,
                "sentence": sentence,
            }
    return places
