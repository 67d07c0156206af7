"""How fast an index is built, and how fast it finds an entity's top edges.

    python benchmarks/indexes.py REAL_STORE --statements 5000000 --folder WORK --index embedded opensearch

`opensearch` starts the test server on this machine; a URL uses that server, under the name minerai-benchmark.
The grown store and the indexes stay in WORK, and `--no-build` queries them again.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
from grown_store import grow

import minerai
from minerai.graph.elastic.mappings import definition
from minerai.graph.elastic.server import Server
from minerai.settings import load_settings

MIN_STATEMENTS_A_SECOND = 10_000
MAX_P95_MILLISECONDS = 100
_WARM_UP = 200
_NAME = "minerai-benchmark"


@contextmanager
def serving(index: str, folder: Path, heap: str) -> Iterator[tuple[str, Callable[[], float]]]:
    """What to give as --index, and a clock of the CPU seconds of a server that is ours."""
    if index != "opensearch":
        yield index, lambda: 0
        return
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from services.search_server import SearchServer

    def cpu_seconds() -> float:
        ticks = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    with SearchServer(folder / "opensearch", heap) as server:
        yield server.url, cpu_seconds


def own_cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure_indexing(graph: minerai.Graph, server_cpu: Callable[[], float]) -> bool:
    clocks = (time.perf_counter, own_cpu_seconds, server_cpu)
    before = [clock() for clock in clocks]
    graph.index(rebuild=True)
    seconds, own, server = (clock() - start for clock, start in zip(clocks, before, strict=True))
    status = graph.status()
    rate = status.statements / seconds
    print(f"  {status.documents:,} documents, {status.statements:,} statements, {status.edges:,} edges")
    print(
        f"  indexing: {seconds:.1f} s, {rate:,.0f} statements/s;"
        f" CPU: minerai {own:.1f} s, server {server:.1f} s"
    )
    return rate >= MIN_STATEMENTS_A_SECOND


def measure_bulk_writes(url: str) -> None:
    """Part of indexing, for comparison: one process writes statements that are ready, and refreshes."""
    from minerai.graph.elastic.client import connect

    client, scratch = connect(Server.at(url, load_settings())), f"{_NAME}-scratch"
    hits = client.hits(f"{_NAME}-statements", {"sort": ["document", "position"]}, 100_000)
    sources = {hit["_id"]: orjson.dumps(hit["_source"]) for hit in hits}
    client.call(lambda server: server.indices.create(index=scratch, body=definition("statements")))
    try:
        started = time.perf_counter()
        client.write(scratch, sources)
        client.refresh([scratch])
        print(f"  bulk writes alone: {len(sources) / (time.perf_counter() - started):,.0f} statements/s")
    finally:
        client.call(lambda server: server.indices.delete(index=scratch))


def measure_queries(graph: minerai.Graph, drawn: list[str], busiest: str) -> bool:
    def timed(what: str, ask: Callable[[str], object], names: list[str]) -> float:
        times = []
        for name in names:
            started = time.perf_counter()
            ask(name)
            times.append(1000 * (time.perf_counter() - started))
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        print(
            f"  {what}: median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms, most {max(times):.0f} ms"
        )
        return p95

    timed("first queries, not counted", graph.query, drawn[:_WARM_UP])
    p95 = timed("top edges of an entity", graph.query, drawn[_WARM_UP:])
    timed(f"top edges of {busiest} ({graph.query(busiest).total:,} in all)", graph.query, [busiest] * 20)
    some = [name for name in drawn[:40] if busiest not in str(graph.query(name, limit=1).matched)]
    timed("top edges since 2015", lambda name: graph.query(name, years=(2015, None)), drawn[:40])
    timed(f"paths to {busiest}", lambda name: graph.paths(name, busiest), some)
    timed("search for an entity's name", graph.search, drawn[:40])
    return p95 < MAX_P95_MILLISECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sample", help="a store of real, mined documents")
    parser.add_argument("--statements", type=int, default=5_000_000, help="at least this many")
    parser.add_argument("--folder", type=Path, default=Path("/var/tmp/minerai-benchmark"))
    parser.add_argument("--index", nargs="+", default=["embedded", "opensearch"])
    parser.add_argument("--heap", default="4g", help="of the test server")
    parser.add_argument("--no-build", action="store_true", help="query the indexes of an earlier run")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)

    folder = options.folder.absolute() / str(options.statements)
    if not (notes := folder / "grown.json").exists():
        shutil.rmtree(folder / "store", ignore_errors=True)
        notes.write_text(json.dumps(grow(options.sample, folder / "store", options.statements)))
    grown = json.loads(notes.read_text())
    print(
        "Entities grow as documents^{entities:.2f}, and edges as documents^{edges:.2f}".format(
            **grown["powers"]
        ),
        "(to {expected_edges:,}). {busiest} is in {busiest_share:.0%} of statements.".format(**grown),
    )
    met = []
    for index in options.index:
        with serving(index, folder, options.heap) as (url, server_cpu):
            print(index.rpartition("@")[2])
            graph = minerai.Graph(folder / "store", index=url, index_name=_NAME)
            met.append(options.no_build or measure_indexing(graph, server_cpu))
            met.append(measure_queries(graph, grown["drawn"], grown["busiest"]))
            if url != "embedded" and not options.no_build:
                measure_bulk_writes(url)
    sys.exit(None if all(met) else "A bar was not met.")


if __name__ == "__main__":
    main()
