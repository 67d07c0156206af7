"""What minerai returns: the records of the Python API, of `export` and of `query`."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from minerai.records import EntityType, Reject, Span

MAX_NAME_LENGTH = 1000

Plain = dict[str, Any]
"""A record as JSON holds it, where validation would cost too much."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class DocumentSection(Record):
    name: str
    text: str


class Heading(Record):
    id: str | None
    name: str
    major: bool


class Document(Record):
    id: str
    source: str
    title: str = ""
    year: int | None = None
    retracted: bool = False
    sections: list[DocumentSection]
    version: int = 1
    journal: str | None = None
    doi: str | None = None
    publication_types: list[str] = []
    mesh_headings: list[Heading] = []


class Argument(Record):
    """An entity as a sentence names it. `spans` count code points in the sentence, end exclusive."""

    text: str
    spans: list[Span]
    type: EntityType
    concept_id: str | None
    name: str
    """The concept's name or, without a concept, the text."""


class InSentence(Record):
    id: str
    document_id: str
    source: str
    section: str
    section_index: int
    sentence_start: int
    sentence: str


class Mention(Argument, InSentence):
    score: float


class Statement(InSentence):
    task: str
    label: str
    predicate: str
    score: float
    negated: bool
    speculative: bool
    subject: Argument
    object: Argument
    year: int | None
    retracted: bool


class Annotation(Record):
    """All that was found in one text."""

    mentions: list[Mention]
    statements: list[Statement]


class Node(Record):
    id: str
    """The concept's id or, without a concept, the type and the normalised text."""
    concept_id: str | None
    name: str
    type: EntityType


class Counts(Record):
    """Distinct documents. Those that deny, hedge or were retracted add no support."""

    support: int
    negated: int
    speculative: int
    retracted: int
    score: float
    """The highest among the supporting statements or, with none, among the others."""


class Tally(Counts):
    source: str
    year: int | None


class Link(Record):
    id: str
    subject: Node
    predicate: str
    object: Node
    biolink: str


class Edge(Counts, Link):
    tallies: list[Tally]
    evidence: list[Statement] = []


class Reply(Record):
    matched: dict[str, list[Node]] = {}
    """What each name in the query was taken to mean."""
    suggestions: dict[str, list[str]] = {}
    """For each name that is not in the graph, the nearest that are."""


class Answer(Reply):
    edges: list[Edge]
    total: int
    """Edges that match, of which `edges` holds at most the query's limit."""
    unsupported: int = 0
    """Edges left out only because no document supports them."""


class SearchAnswer(Reply):
    statements: list[Statement]
    total: int
    """Statements that match, of which `statements` holds at most the search's limit."""


class EdgePath(Record):
    """One or two edges, in order from the first entity to the second. Each keeps its own direction."""

    via: Node | None
    """The entity between the two hops."""
    support: int
    score: float
    """Both are the lowest among the hops."""
    hops: list[Edge]


class PathAnswer(Reply):
    paths: list[EdgePath]
    more: bool
    """Whether the limit left some out."""


class Status(Record):
    documents: int
    mentions: int
    statements: int
    edges: int
    rejected: int
    rejects: list[Reject]
    up_to_date: bool
    """False while an ingest runs, and after one was interrupted."""


class IngestReport(Record):
    files: int
    files_read: int
    """The others had been read before."""
    mined: int
    relinked: int
    indexed: int
    rejects: list[Reject]


class RemineReport(Record):
    mined: int
    reused: int
    """Texts that these models had mined before other models did."""
    indexed: int
