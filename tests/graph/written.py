"""Stores filled with findings that are written out, without any model."""

from datetime import date, timedelta

from minerai import Graph
from minerai.identity import content_id
from minerai.records import Citation, Deletion, Section
from minerai.store import schemas
from minerai.store.folder import StoreFolder
from minerai.store.parts import write_part
from minerai.store.rows import record_rows
from minerai.store.tables import Tables

ENTITIES = {
    "aspirin": ("chemical", "MESH:D001241", "Aspirin"),
    "ASA": ("chemical", "MESH:D001241", "Aspirin"),
    "warfarin": ("chemical", "MESH:D014859", "Warfarin"),
    "COX-1": ("gene", "HGNC:9604", "PTGS1"),
    "TNF-α": ("gene", "HGNC:11892", "TNF"),
    "pain": ("disease", "MESH:D010146", "Pain"),
}
"""Any other name is an unlinked chemical."""


def said(subject, predicate, object_, score=0.9, *, more="", **marks):
    return subject, predicate, object_, more, {"score": score, "negated": False, "speculative": False} | marks


def paper(number, *claims, year=2020, retracted=False, refusal=None):
    """A citation with a sentence for each claim, and its findings."""
    sections, mentions, statements = [], [], []
    for index, (subject, predicate, object_, more, marks) in enumerate(claims):
        core = f"{subject} {predicate} {object_}"
        sections.append(Section("abstract", f"{core}{more}."))
        place = {"section_index": index, "sentence_start": 0, "sentence_end": len(sections[-1].text)}
        for text, start in ((subject, 0), (object_, len(core) - len(object_))):
            concept = zip(
                ("type", "concept_id", "name"), ENTITIES.get(text, ("chemical", None, None)), strict=True
            )
            mentions.append(place | dict(concept, text=text, start=start, end=start + len(text), score=1.0))
        ends = {"subject": 2 * index, "object": 2 * index + 1}
        statements.append({"task": "any", "label": predicate, "predicate": predicate} | ends | marks)
    citation = {
        "id": f"PMID:{number}",
        "title": "",
        "sections": tuple(sections),
        "year": year,
        "retracted": retracted,
    }
    return citation, {"mentions": mentions, "statements": statements, "refusal": refusal}


def commit(store, papers=(), deleted=()):
    """Newer than all that the store holds."""
    folder = StoreFolder.at(store)
    with folder.writing():
        tables, documents, results = Tables(folder), [], []
        revised = date(2020, 1, 1) + timedelta(tables.documents.next_run)
        of_file = {
            "run": tables.documents.next_run,
            "file_key": "file",
            "reader": 1,
            "source": "medline",
            "release": 0,
        }
        for citation, findings in papers:
            text = {"text_hash": content_id(citation["sections"], findings)}
            documents.append(record_rows(Citation(**citation, revised=revised), [], of_file)[0] | text)
            results.append(findings | text | {"run": tables.results.next_run, "source": "medline"})
        for number in deleted:
            documents += record_rows(Deletion(f"PMID:{number}", revised=revised), [], of_file)
        tables.documents.commit(write_part(folder.staging, schemas.DOCUMENTS, documents))
        tables.results.commit(write_part(folder.staging, schemas.RESULTS, results))


def indexed(store, papers, **options):
    commit(store, papers)
    graph = Graph(store, workers=1, **options)
    graph.index()
    return graph


def random_papers(random, numbers):
    names = [*ENTITIES, "XQ-17", "xq17", "Zed", "zed", "Y 2"]

    def claim():
        return said(
            random.choice(names),
            random.choice(["inhibits", "treats", "interacts_with"]),
            random.choice(names),
            random.choice([0.5, 0.6123, 0.75, 0.9, 1.0]),
            more=random.choice(["", " in rats", " in old rats", " in naïve mice"]),
            negated=random.random() < 0.2,
            speculative=random.random() < 0.2,
        )

    return [
        paper(
            number,
            *(claim() for _ in range(random.randrange(6))),
            year=random.choice([None, 1999, 2010, 2020]),
            retracted=random.random() < 0.1,
        )
        for number in numbers
    ]
