"""The work that the tables still call for. Nothing else records it, so any run can be killed and rerun.

Each function resolves one share of the documents, and an engine maps it over the shares.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from minerai.places import Place
from minerai.store.plans import Plan, Shard, write_plan
from minerai.store.schemas import BUCKETS, CITATION, RETRACTION
from minerai.store.tables import ROWS_AT_ONCE, Snapshot, Tables
from minerai.store.versions import VERSION_COLUMNS, first_of_each, newest_versions, withdrawals

_IS_CITATION = pc.field("kind") == CITATION
_HASH_DIGITS = 3


@dataclass(frozen=True)
class Pending:
    documents: Snapshot
    results: Snapshot
    staging: Place

    @classmethod
    def of(cls, tables: Tables, staging: Place) -> "Pending":
        return cls(tables.documents.snapshot(), tables.results.snapshot(), staging)

    @property
    def shares(self) -> range:
        return range(min(BUCKETS, -(-self.documents.rows // ROWS_AT_ONCE)))

    def to_mine(self, lexicon: str, share: int) -> Shard:
        """A document for each text that has no result, or one linked with another lexicon."""
        stale = pc.field("lexicon").is_null() | (pc.field("lexicon") != lexicon)
        rows = self._with_results(self._newest(share)).filter(_IS_CITATION & stale)
        return self._plan(first_of_each(rows, "text_hash", []))

    def to_remine(self, models: str, share: int) -> Shard:
        """A document for each text last mined by other models, with any earlier result of these models."""
        outdated = self._outdated(models, share).select(["id", "kind", "text_hash", "part", "row"])
        return self._plan(self._with_results(first_of_each(outdated, "text_hash", []), models))

    def count_outdated(self, models: str, share: int) -> int:
        return len(self._outdated(models, share))

    def to_index(self, applied: Mapping[str, int], share: int) -> Shard:
        """The documents that changed, or whose results did, after these versions of the two tables."""
        documents, results = applied["documents"], applied["results"]
        changed = (pc.field("changed") > documents) | (pc.field("notices_changed") > documents)
        rows = self._with_results(self._newest(share)).join(self._withdrawn(share), "id")
        return self._plan(rows.filter(changed | (pc.field("result_run") > results)), "withdrawn")

    def each_text_once(self, plan: Plan, share: int) -> Shard:
        """Copies of one text lie in several shares of ids. This is the plan's share of the texts."""
        starts = [f"{start:0{_HASH_DIGITS}x}" for start in range(share, 16**_HASH_DIGITS, len(self.shares))]
        ours = pc.utf8_slice_codeunits(pc.field("text_hash"), 0, _HASH_DIGITS).isin(starts)
        rows = pa.concat_tables(file.rows().filter(ours) for file in plan.files if file.size)
        distinct = first_of_each(rows, "text_hash", [])
        return write_plan(self.staging, distinct.sort_by([("part", "ascending"), ("row", "ascending")]))

    def _plan(self, rows: pa.Table, *more: str) -> Shard:
        # In the order of their files, which keeps a shard's reads close together.
        rows = rows.sort_by([("part", "ascending"), ("row", "ascending")])
        part = pc.if_else(pc.equal(rows["kind"], CITATION), rows["part"], None)
        plan = rows.select(["id", "text_hash", "row", "result_row", *more])
        plan = plan.append_column("part", pa.array(self.documents.parts, pa.string()).take(part))
        result_part = pa.array(self.results.parts, pa.string()).take(rows["result_part"])
        return write_plan(self.staging, plan.append_column("result_part", result_part))

    def _outdated(self, models: str, share: int) -> pa.Table:
        return self._with_results(self._newest(share)).filter(_IS_CITATION & (pc.field("models") != models))

    def _in_share(self, rows: pa.Table, share: int) -> pa.Array:
        return pc.is_in(rows["bucket"], pa.array(range(share, BUCKETS, len(self.shares)), pa.int32()))

    def _newest(self, share: int) -> pa.Table:
        columns = [*VERSION_COLUMNS, "bucket", "text_hash"]
        return newest_versions(self.documents.scan(columns, lambda rows: self._in_share(rows, share)))

    def _with_results(self, documents: pa.Table, models: str | None = None) -> pa.Table:
        """Each document with its text's newest result: of these models, or of any."""
        texts = documents["text_hash"].combine_chunks()
        results = self.results.scan(
            ["text_hash", "run", "models", "lexicon"], lambda rows: pc.is_in(rows["text_hash"], texts)
        )
        results = results.filter(pc.field("models") == models) if models else results
        results = first_of_each(results, "text_hash", ["run"])
        results = results.rename_columns({name: f"result_{name}" for name in ("run", "part", "row")})
        return documents.join(results, "text_hash")

    def _withdrawn(self, share: int) -> pa.Table:
        """A notice lies in another share than the paper that it retracts."""
        retractions = self.documents.scan(
            ["id", "kind", "notice", "content_hash", "bucket"],
            lambda rows: pc.and_(pc.equal(rows["kind"], RETRACTION), self._in_share(rows, share)),
        )
        ids = retractions["notice"].combine_chunks()
        notices = self.documents.scan(VERSION_COLUMNS, lambda rows: pc.is_in(rows["id"], ids))
        return withdrawals(retractions, notices)
