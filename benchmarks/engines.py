"""The cluster engine's rate against the local engine's, on this machine's cores.

    python benchmarks/engines.py PATH...

Each is timed as a whole `minerai ingest`, start-up included, into a new store. Both use the embedded index
unless MINERAI_INDEX names another.
"""

import sys
import tempfile
import uuid
from pathlib import Path

from scaling import command

import minerai


def main() -> None:
    rates, graphs = {}, []
    print("| Engine | Abstracts | Seconds | Abstracts a second | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for engine in ("local", "cluster"):
            store, name = Path(folder, engine), f"benchmark-{uuid.uuid4().hex}"
            seconds, peak = command(
                "ingest", *sys.argv[1:], "--engine", engine, "--store", store, "--index-name", name
            )
            graphs.append(graph := minerai.Graph(store))
            abstracts = sum(len(document.sections) > 1 for document in graph.documents())
            rates[engine] = abstracts / seconds
            print(
                f"| {engine} | {abstracts:,} | {seconds:.0f} | {rates[engine]:.1f} | {peak:,.0f} |",
                flush=True,
            )
        for what in ("statements", "edges"):
            if any(
                one != other for one, other in zip(*(graph.export(what) for graph in graphs), strict=True)
            ):
                raise SystemExit(f"The engines' {what} differ.")
    print(f"\nThe cluster engine reaches {rates['cluster'] / rates['local']:.0%} of the local engine's rate.")
    print("Their statements and edges are the same.")


if __name__ == "__main__":
    main()
