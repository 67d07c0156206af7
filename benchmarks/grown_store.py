"""Grows a real store to any size without mining, keeping its skew.

Each copy of the sample has new document ids and earlier years. Common entities stay as they are, so hubs
keep their share of the statements. Rare ones are renamed or swapped, so that the numbers of entities and
of edges go on growing by the power laws (Heaps' law) that they follow within the sample.
"""

import math
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from minerai.identity import content_id, node_id
from minerai.store import schemas
from minerai.store.folder import StoreFolder
from minerai.store.parts import Row, read_rows, write_part
from minerai.store.pending import Pending
from minerai.store.plans import Plan
from minerai.store.tables import Tables

_DRAWS = 1000
_NAMING = ("text", "concept_id", "name")


class Sample:
    def __init__(self, store: str) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            pending = Pending.of(Tables(StoreFolder.at(store)), Path(scratch))
            plan = Plan([pending.to_index({"documents": 0, "results": 0}, one) for one in pending.shares])
            items = [item for shard in plan.shards(lambda left: left) for item in shard.items()]
        items = [item for item in items if item.document and item.result]
        self.documents = read_rows([item.document for item in items], schemas.DOCUMENTS)
        self.results = read_rows([item.result for item in items], schemas.RESULTS)
        self.nodes = [[node_id(one) for one in result["mentions"]] for result in self.results]
        self.edges = [
            [
                (nodes[one["subject"]], one["predicate"], nodes[one["object"]])
                for one in result["statements"]
                if nodes[one["subject"]] != nodes[one["object"]]
            ]
            for nodes, result in zip(self.nodes, self.results, strict=True)
        ]
        self.mention = {node_id(one): one for result in self.results for one in result["mentions"]}
        self.frequency = Counter(node for nodes in self.nodes for node in set(nodes))
        self.edges_at = defaultdict(set)
        for edge in (edge for edges in self.edges for edge in edges):
            self.edges_at[edge[0]].add(edge)
            self.edges_at[edge[2]].add(edge)
        self.ends = Counter(end for edges in self.edges for edge in edges for end in edge[::2])
        self.node_law, self.edge_law = _heaps_law(self.nodes), _heaps_law(self.edges)

    def changes(self, copy: int) -> dict[str, Row]:
        """How this copy names the nodes that it changes."""
        random = Random(copy)
        rarest = sorted(self.frequency, key=lambda node: self.frequency[node] * random.expovariate(1))
        new_nodes, new_edges = (
            round(count * ((copy + 1) ** power - copy**power)) if copy else 0
            for count, power in (self.node_law, self.edge_law)
        )
        # Without this limit, a hub would now and then be taken for rare.
        rarest = [node for node in rarest if self.frequency[node] < len(self.documents) / 100]
        changes = {
            node: {
                name: self.mention[node][name] and f"{self.mention[node][name]} v{copy}" for name in _NAMING
            }
            for node in rarest[:new_nodes]
        }
        touched = {edge for node in changes for edge in self.edges_at[node]}
        swapped = defaultdict(list)
        for node in rarest[new_nodes:]:
            if len(touched) >= new_edges:
                break
            touched |= self.edges_at[node]
            swapped[self.mention[node]["type"]].append(node)
        for nodes in swapped.values():
            for node, other in zip(nodes, random.sample(nodes, len(nodes)), strict=True):
                changes[node] = {name: self.mention[other][name] for name in _NAMING}
        return changes

    def name(self, node: str, changes: dict[str, Row]) -> str:
        mention = changes.get(node, self.mention[node])
        return mention["name"] or mention["text"]


def grow(sample_store: str, store: Path, statements: int) -> dict[str, object]:
    """Returns the fitted laws, the busiest entity, and entities drawn by their number of statements."""
    sample, folder, drawn = Sample(sample_store), StoreFolder.at(store), []
    copies = math.ceil(2 * statements / sample.ends.total())
    with folder.writing():
        tables, documents, results = Tables(folder), [], []
        for copy in range(copies):
            changes = sample.changes(copy)
            documents.append(write_part(folder.staging, schemas.DOCUMENTS, _documents(sample, copy)))
            results.append(write_part(folder.staging, schemas.RESULTS, _results(sample, copy, changes)))
            nodes = Random(copy).choices(*zip(*sample.ends.items(), strict=True), k=-(-_DRAWS // copies))
            drawn += [sample.name(node, changes) for node in nodes]
        tables.documents.commit(*documents)
        tables.results.commit(*results)
    ((busiest, ends),) = sample.ends.most_common(1)
    return {
        "powers": {"entities": sample.node_law[1], "edges": sample.edge_law[1]},
        "expected_edges": round(sample.edge_law[0] * copies ** sample.edge_law[1]),
        "busiest": sample.name(busiest, {}),
        "busiest_share": 2 * ends / sample.ends.total(),
        "drawn": Random(0).sample(drawn, _DRAWS),
    }


def _heaps_law(by_document: list[list]) -> tuple[int, float]:
    """The number of distinct values, and the power of the number of documents by which it grows."""
    quarter = Random(0).sample(by_document, len(by_document) // 4)
    few, many = (len({one for values in part for one in values}) for part in (quarter, by_document))
    return many, math.log(many / few, 4)


def _documents(sample: Sample, copy: int):
    for number, row in enumerate(sample.documents):
        serial = copy * len(sample.documents) + number
        yield row | {
            "run": 1,
            "id": f"PMID:{10_000_000 + serial}",
            "bucket": serial % schemas.BUCKETS,
            "text_hash": content_id(copy, number),
            "year": row["year"] and row["year"] - copy % 25,
        }


def _results(sample: Sample, copy: int, changes: dict[str, Row]):
    for number, (row, nodes) in enumerate(zip(sample.results, sample.nodes, strict=True)):
        mentions = [
            one | changes[node] if node in changes else one
            for one, node in zip(row["mentions"], nodes, strict=True)
        ]
        yield row | {"run": 1, "text_hash": content_id(copy, number), "mentions": mentions}
