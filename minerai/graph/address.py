"""Which index a store uses: the one named in the settings, else the one that it used last."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

import orjson

from minerai.errors import MineraiError, UsageError, needs_extra
from minerai.graph.elastic.server import Server
from minerai.graph.index import Index, Writer
from minerai.graph.sqlite import EmbeddedAddress
from minerai.places import Place, write_whole
from minerai.settings import Settings

_EMBEDDED = "embedded"
_CHOICE_FILE = "minerai-index.json"


class IndexAddress(Protocol):
    def open(self) -> AbstractContextManager[Index]: ...

    def claim(self, *, rebuild: bool, documents: int = 0) -> dict[str, int] | None:
        """Fail unless this store may write here. Returns the versions applied, or None if it must rebuild."""

    def writing(self, *, rebuild: bool, documents: int) -> AbstractContextManager[Writer]:
        """After `claim`. `documents` is about how many the index will hold."""


class Choice(NamedTuple):
    """`server` is None for the embedded index."""

    store: Place
    server: Server | None
    name: str

    @classmethod
    def of(cls, store: Place, settings: Settings) -> "Choice":
        last = {} if settings.index and settings.index_name else _last_choice(store)
        url = (settings.index or last.get("url") or _EMBEDDED).strip()
        server = None if url.lower() == _EMBEDDED else Server.at(url, settings)
        return cls(store, server, settings.index_name or last.get("name") or "minerai")

    def address(self, store_id: str) -> IndexAddress:
        if self.server:
            with needs_extra("elasticsearch"):
                from minerai.graph.elastic.address import ElasticAddress

            return ElasticAddress(self.server, self.name, store_id, str(self.store))
        if not isinstance(self.store, Path):
            raise UsageError(
                f"{self.store} is on S3, so it has no embedded index. Give Elasticsearch's URL with --index."
            )
        return EmbeddedAddress(self.store / "index.sqlite")

    def remember(self) -> None:
        choice = {"url": self.server.url if self.server else _EMBEDDED, "name": self.name}
        write_whole(self.store / _CHOICE_FILE, orjson.dumps(choice, option=orjson.OPT_APPEND_NEWLINE))


def _last_choice(store: Place) -> dict[str, str]:
    file = store / _CHOICE_FILE
    try:
        choice = orjson.loads(file.read_bytes())
        return {key: str(choice[key]) for key in ("url", "name")}
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError) as error:
        raise MineraiError(f"{file} is damaged. Delete it, and name the index again with --index.") from error
