"""A text's findings as the mentions and statements of one document.

They are plain dictionaries with the fields of `Mention` and `Statement`, in order: validating each one
would take longer than the rest of indexing.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from minerai.identity import content_id, node_id
from minerai.mining.findings import Findings, FoundMention
from minerai.results import Annotation, Document, Plain


def annotate(document: Document, findings: Findings) -> Annotation:
    plain = document.model_dump()
    return Annotation.model_validate(
        {"mentions": mentions_of(plain, findings["mentions"]), "statements": statements_of(plain, findings)}
    )


def mentions_of(document: Mapping[str, Any], found: Sequence[FoundMention]) -> list[Plain]:
    place_of, mentions = _places(document, found), []
    for one in found:
        place, argument = place_of(one), _argument(one)
        id_ = content_id(place["id"], argument["spans"], argument["type"])
        mentions.append({**place, **argument, "id": id_, "score": one["score"]})
    return mentions


def statements_of(document: Mapping[str, Any], findings: Findings) -> list[Plain]:
    if not findings["statements"]:
        return []
    found, statements = findings["mentions"], []
    place_of = _places(document, found)
    for stated in findings["statements"]:
        subject, object_ = _argument(found[stated["subject"]]), _argument(found[stated["object"]])
        # Two names of one thing, such as an abbreviation and its long form, state no relation.
        if node_id(subject) == node_id(object_):
            continue
        place, task, label = place_of(found[stated["subject"]]), stated["task"], stated["label"]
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


def _places(document: Mapping[str, Any], mentions: Sequence[FoundMention]) -> Callable[[FoundMention], Plain]:
    """A sentence's id counts its repeats instead of its offset, and so outlives edits around it."""

    def bounds(one: FoundMention) -> tuple[int, int, int]:
        return one["section_index"], one["sentence_start"], one["sentence_end"]

    places, repeats = {}, dict[str, int]()
    for index, start, end in dict.fromkeys(map(bounds, mentions)):
        section = document["sections"][index]
        sentence = section["text"][start:end]
        repeats[sentence] = repeats.get(sentence, -1) + 1
        places[index, start, end] = {
            "id": content_id(document["id"], sentence, repeats[sentence]),
            "document_id": document["id"],
            "source": document["source"],
            "section": section["name"],
            "section_index": index,
            "sentence_start": start,
            "sentence": sentence,
        }
    return lambda mention: places[bounds(mention)]
