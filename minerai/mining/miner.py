"""Texts in, findings out."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from minerai.linking.lexicon import Lexicon
from minerai.linking.linker import Linker
from minerai.mining.extraction import Extracted, extract
from minerai.mining.findings import Findings, FoundMention, FoundStatement
from minerai.models.bundle import Bundle
from minerai.models.predictor import Predictor
from minerai.models.runtime import BATCH_SIZES, load_runtime
from minerai.records import Candidate, Device, Precision, Section
from minerai.text.assertion import assess
from minerai.text.titles import find_titles

_SCORE_DIGITS = 4


class Text(NamedTuple):
    sections: Sequence[Section]
    candidates: Sequence[Candidate]

    @property
    def sentences(self) -> list[str]:
        return [self.sections[index].text[start:end] for index, start, end in self.candidates]


class Miner:
    """Loads the models and the lexicon when they are first needed."""

    def __init__(
        self,
        bundle: Bundle,
        lexicon: Path | None = None,
        precision: Precision = "int8",
        threads: int = 0,
        device: Device = "cpu",
    ) -> None:
        self.bundle = bundle
        self.lexicon = lexicon or bundle.lexicon
        self._precision, self._threads, self._device = precision, threads, device

    @cached_property
    def predictor(self) -> Predictor:
        runtime = load_runtime(self.bundle, self._precision, self._threads, self._device)
        return Predictor(self.bundle.manifest, self.bundle.piece_maker(), runtime, BATCH_SIZES[self._device])

    @cached_property
    def linker(self) -> Linker:
        return Linker(Lexicon.load(self.lexicon))

    def mine(self, texts: Sequence[Text]) -> Iterator[Findings]:
        heads = self.bundle.manifest.heads
        thresholds = {name: head.threshold for name, head in heads.items() if name == head.task}
        results = extract(self.predictor, [text.sentences for text in texts], thresholds)
        for text, extracted in zip(texts, results, strict=True):
            yield self.link(text, _findings(text, extracted))

    def link(self, text: Text, findings: Findings) -> Findings:
        """Give each mention its concept, in place."""
        mentions = findings["mentions"]
        concepts = self.linker.link_document(text.sentences, [(one["text"], one["type"]) for one in mentions])
        for mention, concept in zip(mentions, concepts, strict=True):
            mention["concept_id"], mention["name"] = (concept.id, concept.name) if concept else (None, None)
        return findings


def _findings(text: Text, extracted: Extracted) -> Findings:
    sentences = text.sentences
    mentions = [
        FoundMention(
            section_index=text.candidates[index].section_index,
            sentence_start=text.candidates[index].start,
            sentence_end=text.candidates[index].end,
            start=start,
            end=end,
            text=sentences[index][start:end],
            type=type_,
            score=round(score, _SCORE_DIGITS),
            concept_id=None,
            name=None,
        )
        for index, start, end, type_, score in extracted.mentions
    ]
    titles = [find_titles(sentence) for sentence in sentences]
    statements = []
    for related in sorted(extracted.relations, key=lambda one: (one.subject, one.object, one.head)):
        subject, object_ = extracted.mentions[related.subject], extracted.mentions[related.object]
        if object_.type == "disease" and any(
            start <= object_.start < end for start, end in titles[object_.sentence]
        ):
            continue
        section = text.sections[text.candidates[subject.sentence].section_index].name
        negated, speculative = assess(
            sentences[subject.sentence], (subject.start, subject.end), (object_.start, object_.end), section
        )
        statements.append(
            FoundStatement(
                subject=related.subject,
                object=related.object,
                task=related.head,
                label=related.relation.label,
                predicate=related.relation.predicate,
                score=round(related.score, _SCORE_DIGITS),
                negated=negated,
                speculative=speculative,
            )
        )
    return Findings(mentions=mentions, statements=statements, refusal=extracted.refusal)
