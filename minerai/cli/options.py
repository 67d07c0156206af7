"""Options that several commands share. Left out, they come from the environment or minerai.toml."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from minerai import Graph
from minerai.records import EngineName, Precision
from minerai.settings import Settings

Store = Annotated[
    str | None, Option(metavar="DIR", help="The store's folder or s3:// URL.  [default: ./minerai-store]")
]
ModelsStore = Annotated[
    str | None, Option(metavar="DIR", help="Without --models, use the bundle promoted in this store, if any.")
]
Index = Annotated[
    str | None,
    # A standing value may hold a password, which the help must not show.
    Option(
        metavar="URL",
        show_default=False,
        help="Elasticsearch's URL, or `embedded`.  [default: the store's last]",
    ),
]
IndexName = Annotated[
    str | None, Option(metavar="NAME", help="What the Elasticsearch aliases start with.  [default: minerai]")
]
Models = Annotated[str | None, Option(metavar="BUNDLE", help="A bundle's folder or Hugging Face repository.")]
PrecisionOption = Annotated[Precision | None, Option(help="fp32 is slower and needs torch.  [default: int8]")]
Workers = Annotated[int | None, Option(min=1, help="Worker processes, or Ray actors.")]
Engine = Annotated[
    EngineName | None, Option(case_sensitive=False, help="cluster is Spark and Ray.  [default: local]")
]
SparkMaster = Annotated[str | None, Option(metavar="URL", help="[default: Spark on this machine]")]
RayAddress = Annotated[
    str | None, Option(metavar="HOST:PORT", help="[default: a private Ray on this machine]")
]
GpusPerActor = Annotated[
    float | None, Option(help="From 0 to 1, such as 0.25.  [default: 1 if the cluster has GPUs]")
]
ClusterWait = Annotated[
    float | None, Option(metavar="SECONDS", help="How long to wait for workers or GPUs.  [default: 900]")
]
Lexicon = Annotated[Path | None, Option(metavar="FILE", help="A lexicon made by `vocab build`.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
# Accepted everywhere, so that a script can pass the same options to every command.
UnusedStore = Annotated[str | None, Option(hidden=True)]


def graph(given: dict[str, Any]) -> Graph:
    """From a command's arguments. One without --quiet has no progress to show."""
    settings = {name: value for name, value in given.items() if name in Settings.model_fields}
    return Graph(**settings, progress=not given.get("quiet", True))
