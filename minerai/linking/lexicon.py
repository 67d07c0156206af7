"""The lexicon: one Parquet file with a row for each concept, searched without being unpacked."""

import hashlib
import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from minerai.errors import MineraiError
from minerai.linking.entries import Entry, Name, Rank
from minerai.linking.fingerprint import MASK, fingerprint
from minerai.linking.normalise import normalise
from minerai.records import Concept

# Fingerprints are stored, so a change to `normalise` or `fingerprint` needs a new format.
_FORMAT = 1
_HEADER = b"minerai.lexicon"
_STRINGS = pa.list_(pa.string())
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "type": pa.string(),
        "names": _STRINGS,  # The first is the concept's own.
        "ranks": pa.list_(pa.uint8()),
        "fingerprints": pa.list_(pa.uint32()),
        "tree_numbers": _STRINGS,
        "parents": _STRINGS,
        "families": _STRINGS,
        "salt_of": pa.string(),
    }
)
_RELATIONS = ("tree_numbers", "parents", "families", "salt_of")


class Hit(NamedTuple):
    """A name that has the fingerprint asked for at `probe`."""

    probe: int
    text: str
    rank: int
    row: int


class Lexicon:
    """Concepts and their names. `id` is a hash of the content; `credits` name its sources and their terms."""

    def __init__(self, table: pa.Table, id: str, credits: Iterable[str]) -> None:
        self.id = id
        self.credits = tuple(credits)
        self._table = table.combine_chunks()
        self._ids, self._types, names, ranks, fingerprints = (
            self._table[column].combine_chunks() for column in _SCHEMA.names[:5]
        )
        self._names = names.values
        self._first_name = names.offsets.to_numpy()
        self._ranks = ranks.values.to_numpy()
        self._rows = names.value_parent_indices().to_numpy()
        unsorted = fingerprints.values.to_numpy()
        self._order = np.argsort(unsorted)
        self._fingerprints = unsorted[self._order]

    @classmethod
    def from_entries(cls, entries: Iterable[Entry], credits: Iterable[str] = ()) -> Self:
        """A lexicon of merged entries: one for each id, with its own name first among its names."""
        ordered = sorted(entries, key=lambda entry: entry.id)
        columns: dict[str, list[Any]] = {
            column: [getattr(entry, column) for entry in ordered] for column in ("id", "type", *_RELATIONS)
        }
        columns["names"] = [[name.text for name in entry.names] for entry in ordered]
        columns["ranks"] = [[int(name.rank) for name in entry.names] for entry in ordered]
        content = hashlib.sha256(json.dumps([_FORMAT, columns]).encode()).hexdigest()[:16]
        columns["fingerprints"] = [
            [fingerprint(normalise(name)) for name in names] for names in columns["names"]
        ]
        return cls(pa.table(columns, schema=_SCHEMA), content, credits)

    @classmethod
    def load(cls, path: Path) -> Self:
        with _open(path) as (file, header):
            return cls(file.read(use_threads=False), header["id"], header["credits"])

    def save(self, path: Path) -> None:
        header = json.dumps({"format": _FORMAT, "id": self.id, "credits": self.credits})
        # Renamed into place, since `path` may be the lexicon that a running ingest reads.
        partial = path.with_name(f".{path.name}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            pq.write_table(
                self._table.replace_schema_metadata({_HEADER: header}),
                partial,
                compression="zstd",
                compression_level=19,
                data_page_size=1 << 24,
                max_rows_per_page=1 << 20,
                use_dictionary=["type", "parents.list.element", "ranks.list.element"],
                column_encoding={"id": "DELTA_BYTE_ARRAY", "names.list.element": "DELTA_LENGTH_BYTE_ARRAY"},
                write_statistics=False,
            )
            partial.replace(path)
        except OSError as error:
            raise MineraiError(f"{path}: cannot write the lexicon ({error}). Name another file.") from error

    def __len__(self) -> int:
        return len(self._ids)

    def concept(self, id: str) -> Concept | None:
        row = self._row(id)
        return None if row is None else self.concept_at(row)

    def synonyms(self, id: str) -> list[str]:
        """Every name of a concept, its own first; none for an unknown id."""
        if (row := self._row(id)) is None:
            return []
        names: list[str] = self._names[self._first_name[row] : self._first_name[row + 1]].to_pylist()
        return names

    def entry(self, id: str) -> Entry | None:
        """All that is known of a concept: ranked names, tree numbers, parents, families, parent of a salt."""
        row = self._row(id)
        return None if row is None else _entry(self._table.slice(row, 1).to_pylist()[0])

    def entries(self) -> Iterator[Entry]:
        for batch in self._table.to_batches(max_chunksize=10_000):
            yield from map(_entry, batch.to_pylist())

    def concept_at(self, row: int) -> Concept:
        name = self._names[self._first_name[row]]
        return Concept(self._ids[row].as_py(), name.as_py(), self._types[row].as_py())

    def find(self, fingerprints: Sequence[int]) -> list[Hit]:
        """The names that have any of these fingerprints, which may be unreduced sums."""
        if not len(self):
            return []
        probes = (np.array(fingerprints, dtype=np.int64) & MASK).astype(np.uint32)
        starts = self._fingerprints.searchsorted(probes)
        hits = []
        for probe in (self._fingerprints.take(starts, mode="clip") == probes).nonzero()[0].tolist():
            end = self._fingerprints.searchsorted(probes[probe], side="right")
            for name in self._order[starts[probe] : end].tolist():
                hits.append(
                    Hit(probe, self._names[name].as_py(), self._ranks.item(name), self._rows.item(name))
                )
        return hits

    def _row(self, id: str) -> int | None:
        row = bisect_left(self._ids, id, key=lambda scalar: scalar.as_py())
        return row if row < len(self) and self._ids[row].as_py() == id else None


def lexicon_id(path: Path) -> str:
    """The content hash of a lexicon, from the file's footer alone."""
    with _open(path) as (_, header):
        return str(header["id"])


def _entry(row: dict[str, Any]) -> Entry:
    names = [Name(text, Rank(rank)) for text, rank in zip(row["names"], row["ranks"], strict=True)]
    return Entry(row["id"], names[0].text, row["type"], names, **{key: row[key] for key in _RELATIONS})


@contextmanager
def _open(path: Path) -> Iterator[tuple[pq.ParquetFile, dict[str, Any]]]:
    way_out = "Build one with `minerai vocab build`."
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream, pre_buffer=False)
            header = json.loads((file.metadata.metadata or {}).get(_HEADER, "{}"))
            if header.get("format") != _FORMAT:
                raise MineraiError(f"{path}: not a lexicon of this version of minerai. {way_out}")
            yield file, header
    except (OSError, pa.ArrowException) as error:
        raise MineraiError(f"{path}: cannot be read as a lexicon ({error}). {way_out}") from error
