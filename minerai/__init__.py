"""Mine MEDLINE into a knowledge graph in which every edge leads to its sentences."""

from minerai.api.graph import Graph
from minerai.api.models import build_lexicon, cross_validate, evaluate, plot_precision_recall, train
from minerai.api.promotion import model_history, promote, rollback
from minerai.api.text import mine
from minerai.errors import MineraiError, UsageError
from minerai.records import Reject
from minerai.results import (
    Annotation,
    Answer,
    Argument,
    Document,
    Edge,
    EdgePath,
    IngestReport,
    Mention,
    Node,
    PathAnswer,
    RemineReport,
    SearchAnswer,
    Statement,
    Status,
)
from minerai.store.models import ModelHistory
from minerai.training.metrics import Evaluation, TrainingReport
from minerai.training.verdict import Verdict

__all__ = [
    "Annotation",
    "Answer",
    "Argument",
    "Document",
    "Edge",
    "EdgePath",
    "Evaluation",
    "Graph",
    "IngestReport",
    "Mention",
    "MineraiError",
    "ModelHistory",
    "Node",
    "PathAnswer",
    "Reject",
    "RemineReport",
    "SearchAnswer",
    "Statement",
    "Status",
    "TrainingReport",
    "UsageError",
    "Verdict",
    "build_lexicon",
    "cross_validate",
    "evaluate",
    "mine",
    "model_history",
    "plot_precision_recall",
    "promote",
    "rollback",
    "train",
]
