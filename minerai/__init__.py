"""Mine MEDLINE into a knowledge graph in which every edge leads to its sentences."""

from minerai.api.graph import Graph
from minerai.api.models import build_lexicon, cross_validate, evaluate, plot_precision_recall, train
from minerai.api.text import mine
from minerai.errors import MineraiError, UsageError
from minerai.records import Reject
from minerai.results import (
    Annotation,
    Answer,
    Argument,
    Document,
    Edge,
    IngestReport,
    Mention,
    Node,
    RemineReport,
    Statement,
    Status,
)
from minerai.training.metrics import Evaluation, TrainingReport

__all__ = [
    "Annotation",
    "Answer",
    "Argument",
    "Document",
    "Edge",
    "Evaluation",
    "Graph",
    "IngestReport",
    "Mention",
    "MineraiError",
    "Node",
    "Reject",
    "RemineReport",
    "Statement",
    "Status",
    "TrainingReport",
    "UsageError",
    "build_lexicon",
    "cross_validate",
    "evaluate",
    "mine",
    "plot_precision_recall",
    "train",
]
