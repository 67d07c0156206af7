"""A store's graph on a server: aliases such as NAME-edges, over indexes such as NAME-edges-GENERATION.

A rebuild fills a new generation, and then moves all aliases at once. Each index's `_meta` says whose it is.
"""

import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import orjson

from minerai.errors import MineraiError, UsageError
from minerai.graph.elastic.client import Client, connect
from minerai.graph.elastic.mappings import KINDS, LAYOUT, definition
from minerai.graph.elastic.reader import ElasticReader
from minerai.graph.elastic.server import Server
from minerai.graph.elastic.writer import ElasticWriter
from minerai.graph.index import REBUILD, Index, Writer
from minerai.records import STORE_MARKER
from minerai.results import Plain

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
# About 15 million statements, or 15 GB.
_SHARD_DOCUMENTS = 3_000_000
_ANOTHER_NAME = "Choose another --index-name"


@dataclass(frozen=True)
class ElasticAddress:
    server: Server
    name: str
    store_id: str
    store_path: str
    patient: bool = False

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise UsageError(
                f"{self.name!r} cannot name an index. For --index-name, use lower-case letters and digits,"
                " with - _ . between them."
            )

    @contextmanager
    def open(self) -> Iterator[Index]:
        if not (live := self._live()):
            raise MineraiError(
                f"{self._shown} does not exist. Build it with `minerai index`, or check --index-name."
            )
        self._check_owner(live)
        if not _is_current(live):
            raise MineraiError(f"{self._shown} is incomplete, or another version's. {REBUILD}")
        yield ElasticReader(self._client, self.name, _versions(live))

    def claim(self, *, rebuild: bool, documents: int = 0) -> dict[str, int] | None:
        live = self._live()
        if rebuild:
            return None
        if not live:
            self._publish(self._create(_shards_for(documents)), replacing={})
            return {}
        self._check_owner(live)
        self._refuse_copy(live)
        if any(meta["layout"] > LAYOUT for meta in live.values()):
            raise MineraiError(f"{self._shown} was made by a newer minerai. Upgrade. Or else: {REBUILD}")
        generation = _generation(live)
        unfinished = self._index("stale", generation) in self._remove_all_but(generation)
        outgrown = _shards_for(documents) >= 2 * max(meta["shards"] for meta in live.values())
        if outgrown or not _is_current(live) or (unfinished and not _versions(live)):
            return None
        return _versions(live)

    @contextmanager
    def writing(self, *, rebuild: bool, documents: int) -> Iterator[Writer]:
        generation = _generation(self._live())
        if rebuild:
            self._remove_all_but(generation)
            generation = self._create(_shards_for(documents))
        indexes = {kind: self._index(kind, generation) for kind in (*KINDS, "stale")}
        # A task that outlived the last update has made this anew, with mappings of the server's guessing.
        if any("_meta" not in found for found in self._client.mappings([indexes["stale"]]).values()):
            self._delete(indexes["stale"])
        self._create_index("stale", generation, 1)
        # An abandoned update may have left writes that no search sees yet.
        self._client.refresh(list(indexes.values()))
        complete = partial(replace(self, patient=True)._complete, generation, rebuild)
        yield ElasticWriter(self.server, indexes, rebuild, complete)

    def _complete(self, generation: str, anew: bool, versions: Mapping[str, int]) -> None:
        # Writing to an index that someone deleted makes a new one, without what came before.
        found = self._client.mappings([self._index(kind, generation) for kind in KINDS])
        if sum("_meta" in mappings for mappings in found.values()) < len(KINDS):
            raise MineraiError(f"{self._shown} was removed during the update. Run the command again.")
        self._delete(self._index("stale", generation))
        index = self._index("documents", generation)
        meta = found[index]["_meta"] | self._meta | {"versions": dict(versions)}
        self._client.call(lambda client: client.indices.put_mapping(index=index, meta=meta))
        if anew:
            self._publish(generation, replacing=self._live())
            self._remove_all_but(generation)

    @property
    def _client(self) -> Client:
        return connect(self.server, self.patient)

    @property
    def _shown(self) -> str:
        return f"The index {self.name!r} at {self.server.url}"

    @property
    def _meta(self) -> Plain:
        return {"layout": LAYOUT, "store": self.store_id, "path": self.store_path}

    def _index(self, kind: str, generation: str) -> str:
        return f"{self.name}-{kind}-{generation}"

    def _is_ours(self, index: str) -> bool:
        return bool(re.fullmatch(rf"{re.escape(self.name)}-({'|'.join(KINDS)}|stale)-[0-9a-f]{{16}}", index))

    def _live(self) -> dict[str, Plain]:
        """The `_meta` of each index behind the aliases."""
        found = self._client.mappings([f"{self.name}-{kind}" for kind in KINDS])
        for index, mappings in found.items():
            if not (self._is_ours(index) and "store" in mappings.get("_meta", {})):
                raise MineraiError(
                    f"{self._shown} is in use by {index}, which minerai did not make. {_ANOTHER_NAME}."
                )
        return {index: mappings["_meta"] for index, mappings in found.items()}

    def _check_owner(self, live: Mapping[str, Plain]) -> None:
        for meta in live.values():
            if meta["store"] != self.store_id:
                raise self._taken(f"another store, {meta['path']}")

    def _refuse_copy(self, live: Mapping[str, Plain]) -> None:
        """A copy of a store has its id, and remembers its index. Unlike a move, it leaves the original."""
        path = _documents_meta(live).get("path", self.store_path)
        original = "://" in path and path != self.store_path
        with suppress(OSError, ValueError):
            same_id = orjson.loads(Path(path, STORE_MARKER).read_bytes()).get("id") == self.store_id
            original = same_id and Path(path).resolve() != Path(self.store_path).resolve()
        if original:
            raise self._taken(f"{path}, of which this store is a copy")

    def _taken(self, owner: str) -> MineraiError:
        return MineraiError(
            f"{self._shown} belongs to {owner}."
            f" {_ANOTHER_NAME}, or take it over with `minerai index --rebuild`."
        )

    def _create(self, shards: int) -> str:
        generation = uuid.uuid4().hex[:16]
        for kind in KINDS:
            self._create_index(kind, generation, shards if kind != "concepts" else 1)
        return generation

    def _create_index(self, kind: str, generation: str, shards: int) -> None:
        index, body = self._index(kind, generation), definition(kind, shards)
        body["mappings"]["_meta"] = self._meta | {"shards": shards}
        self._client.call(
            lambda client: client.indices.exists(index=index) or client.indices.create(index=index, body=body)
        )

    def _publish(self, generation: str, replacing: Mapping[str, Plain]) -> None:
        # An alias can have only one write index, so of two stores that claim a name at once, one fails.
        actions: list[Plain] = [
            {
                "add": {
                    "index": self._index(kind, generation),
                    "alias": f"{self.name}-{kind}",
                    "is_write_index": True,
                }
            }
            for kind in KINDS
        ]
        actions += [{"remove": {"index": index, "alias": index.rpartition("-")[0]}} for index in replacing]
        self._client.call(lambda client: client.indices.update_aliases(actions=actions))

    def _remove_all_but(self, generation: str) -> list[str]:
        """Returns the indexes that are left."""
        ours = list(filter(self._is_ours, self._client.mappings([f"{self.name}-*"])))
        kept = [index for index in ours if index.endswith(f"-{generation}")]
        self._delete(*(index for index in ours if index not in kept))
        return kept

    def _delete(self, *indexes: str) -> None:
        if indexes:
            self._client.call(lambda client: client.indices.delete(index=indexes, ignore_unavailable=True))


def _shards_for(documents: int) -> int:
    return 1 + documents // _SHARD_DOCUMENTS


def _generation(live: Mapping[str, Plain]) -> str:
    return min(live, default="").rpartition("-")[2]


def _is_current(live: Mapping[str, Plain]) -> bool:
    return len(live) == len(KINDS) and all(meta["layout"] == LAYOUT for meta in live.values())


def _documents_meta(live: Mapping[str, Plain]) -> Plain:
    """The one that each update rewrites."""
    return next((meta for index, meta in live.items() if index.split("-")[-2] == "documents"), {})


def _versions(live: Mapping[str, Plain]) -> dict[str, int]:
    return dict(_documents_meta(live).get("versions", {}))
