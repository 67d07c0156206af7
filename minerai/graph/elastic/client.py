"""Requests through the official client. Each succeeds in full, or fails with a message and a way out."""

import random
import ssl
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import elasticsearch
import orjson
from elasticsearch import Elasticsearch, helpers
from elasticsearch.serializer import JsonSerializer

from minerai.errors import MineraiError
from minerai.graph.elastic.server import Server
from minerai.results import Plain

PAGE = 2000
BACK_OFF_SECONDS = 0.25
"""The first wait after a 429. It doubles, so that a server gets about two minutes in all."""
GREETING_SECONDS = 10
_BACK_OFFS = 9
# A kept connection that has closed, or an index replaced during a search, fails once. Little else passes.
_QUICK_RETRIES = 2
_PASSING = (404, 500, 502, 503, 504)
_BUSY = 429
_UNAVAILABLE = (502, 503, 504)
_NO_ANSWER = (elasticsearch.ConnectionError, elasticsearch.ConnectionTimeout)
_REQUEST_SECONDS = 300
_CREDENTIALS = "MINERAI_INDEX_API_KEY, or MINERAI_INDEX_USER and MINERAI_INDEX_PASSWORD"


class _IncompleteError(Exception):
    """A reply of 200 that tells of a failure inside."""

    def __init__(self, cause: object, status_code: int = 500) -> None:
        super().__init__(_reason(cause))
        self.status_code = status_code


class _QuickJson(JsonSerializer):
    def json_dumps(self, data: Any) -> bytes:
        return orjson.dumps(data)

    def json_loads(self, data: bytes) -> Any:
        return orjson.loads(data)


@lru_cache(maxsize=8)
def connect(server: Server, patient: bool = False) -> "Client":
    """A `patient` client waits out a restart as it does a 429, for the sake of work already done."""
    return Client(server, patient)


class Client:
    def __init__(self, server: Server, patient: bool) -> None:
        self.url, self._patient = server.url, patient
        trust: Plain = {}
        if server.authorities:
            trust["ssl_context"] = context = ssl.create_default_context(cadata=server.authorities)
            # Python 3.13 would refuse the authority that Elasticsearch makes for itself.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        try:
            self._client = Elasticsearch(
                server.url,
                headers={"Authorization": server.authorization} if server.authorization else {},
                serializer=_QuickJson(),
                request_timeout=_REQUEST_SECONDS,
                max_retries=0,
                **trust,
            )
        except ValueError as error:
            raise MineraiError(f"Cannot use {self.url}: {error}. Check --index.") from error

    def call(self, request: Callable[[Elasticsearch], Any]) -> Any:
        """The request must be safe to repeat."""
        attempt = 0
        while True:
            try:
                reply = request(self._client)
                return _whole(getattr(reply, "body", reply))
            except (elasticsearch.ApiError, elasticsearch.TransportError, _IncompleteError) as error:
                status = getattr(error, "status_code", None)
                passing = status in _PASSING or type(error) is elasticsearch.ConnectionError
                away = status in _UNAVAILABLE or isinstance(error, _NO_ANSWER)
                waits = status == _BUSY or (away and self._patient)
                if attempt >= (_BACK_OFFS if waits else _QUICK_RETRIES * passing):
                    raise MineraiError(self._explain(error)) from None
                first = BACK_OFF_SECONDS if waits else 0.05
                time.sleep(first * 2**attempt * random.uniform(0.75, 1.25))
                attempt += 1

    def mappings(self, names: Sequence[str]) -> dict[str, Plain]:
        """By index, for those of the indexes, aliases and patterns that exist. It is the first request."""

        def request(client: Elasticsearch) -> Any:
            prompt = client.options(request_timeout=GREETING_SECONDS)
            return prompt.indices.get_mapping(index=names, ignore_unavailable=True, allow_no_indices=True)

        return {index: found["mappings"] for index, found in self.call(request).items()}

    def search(self, index: str, body: Plain) -> Any:
        body = {"track_total_hits": False} | body
        return self.call(
            lambda client: client.search(index=index, body=body, allow_partial_search_results=False)
        )

    def search_each(self, index: str, bodies: Sequence[Plain]) -> list[Any]:
        lines = [line for body in bodies for line in ({}, {"track_total_hits": False} | body)]

        def request(client: Elasticsearch) -> list[Plain]:
            return [_whole(reply) for reply in client.msearch(index=index, searches=lines)["responses"]]

        return list(self.call(request)) if lines else []

    def count(self, index: str, query: Plain) -> int:
        return int(
            self.search(index, {"query": query, "size": 0, "track_total_hits": True})["hits"]["total"][
                "value"
            ]
        )

    def hits(self, index: str, body: Plain, limit: int | None = None) -> Iterator[Plain]:
        """Any number of them. The body's sort must leave no ties."""
        after: Plain = {}
        while size := PAGE if limit is None else min(PAGE, limit):
            page = self.search(index, body | after | {"size": size})["hits"]["hits"]
            yield from page
            if len(page) < size:
                return
            after, limit = {"search_after": page[-1]["sort"]}, limit and limit - size

    def write(self, index: str, sources: Mapping[str, bytes | None]) -> None:
        """JSON by id, where None deletes. It returns only if the server has made every item durable."""
        actions = [
            ({"delete" if source is None else "index": {"_id": id_}}, source)
            for id_, source in sources.items()
        ]

        def request(client: Elasticsearch) -> list[Plain]:
            results = helpers.streaming_bulk(
                client,
                actions,  # type: ignore[arg-type]
                expand_action_callback=lambda action: action,  # type: ignore[arg-type,return-value]
                chunk_size=5000,
                max_chunk_bytes=4 << 20,
                raise_on_error=False,
                max_retries=_BACK_OFFS,
                retry_on_status=(_BUSY, *_UNAVAILABLE),
                initial_backoff=BACK_OFF_SECONDS,
                index=index,
                filter_path="items.*._id,items.*.status,items.*.error",
            )
            try:
                return [item for _, result in results for item in result.values()]
            except elasticsearch.ApiError as error:
                # The helper has backed off already.
                if error.status_code in (_BUSY, *_UNAVAILABLE):
                    raise MineraiError(self._explain(error)) from None
                raise

        items = self.call(request) if actions else []
        # Deleting what is not there gives 404 without an error.
        failed = [
            item for item in items if "error" in item or (item["status"] >= 300 and item["status"] != 404)
        ]
        if lost := len(failed) + len(actions) - len(items):
            first = (
                f"{failed[0].get('_id')}: {_reason(failed[0].get('error'))}"
                if failed
                else "no reply for them"
            )
            raise MineraiError(
                f"Elasticsearch at {self.url} did not take {lost:,} of {len(actions):,} items for {index}"
                f" ({first}). Mend that, and run the command again."
            )

    def refresh(self, indexes: Sequence[str]) -> None:
        self.call(lambda client: client.indices.refresh(index=indexes))

    def _explain(self, error: Exception) -> str:
        where, status = f"Elasticsearch at {self.url}", getattr(error, "status_code", None)
        if isinstance(error, elasticsearch.SSLError):
            return (
                f"Cannot trust {where} ({_reason(error)}). Set MINERAI_INDEX_CA_FILE to its authority's"
                " certificate, and check the URL's scheme and host."
            )
        if isinstance(error, _NO_ANSWER):
            return (
                f"No answer from {where} ({_reason(error)}). Start it, or check the scheme, host and port"
                " of --index; then run the command again."
            )
        if status == 401:
            return f"{where} refused the credentials, or got none. Set {_CREDENTIALS}."
        if status == 403:
            return f"{where} forbids this ({_reason(error)}). Grant the privileges in docs/elasticsearch.md."
        if status == _BUSY:
            return f"{where} is still too busy ({_reason(error)}). Run again later, or with fewer workers."
        if not isinstance(error, _IncompleteError) and not _from_elasticsearch(error):
            return f"{self.url} does not answer as Elasticsearch 9 does ({_reason(error)}). Check --index."
        return f"{where} failed ({_reason(error)}). Check its health, and run the command again."


def _from_elasticsearch(error: Exception) -> bool:
    return (
        isinstance(error, elasticsearch.ApiError)
        and "X-Elastic-Product" in error.meta.headers
        and "media_type" not in str(error.message)
    )


def _whole(reply: Any) -> Any:
    if isinstance(reply, dict):
        if "error" in reply:
            raise _IncompleteError(reply["error"], reply.get("status", 500))
        if reply.get("timed_out") or reply.get("acknowledged") is False or reply.get("errors"):
            raise _IncompleteError("the request was only partly carried out")
        if (shards := reply.get("_shards", {})).get("failed"):
            raise _IncompleteError(shards.get("failures", [{}])[0].get("reason", "a shard failed"))
        # A shard that no node holds is not counted as failed.
        if "hits" in reply and shards["successful"] < shards["total"]:
            raise _IncompleteError("a shard is missing", 503)
    return reply


def _reason(cause: object) -> str:
    """On one line."""
    if isinstance(cause, elasticsearch.ApiError):
        known = isinstance(cause.body, dict) and cause.body.get("error")
        cause = known or f"status {cause.status_code}"
    elif isinstance(cause, elasticsearch.SerializationError):
        cause = "its reply is not JSON"
    elif isinstance(cause, elasticsearch.TransportError):
        inner = cause.errors[0] if cause.errors else cause
        cause = str(inner).rpartition("): ")[2]
    if isinstance(cause, dict):
        root = (cause.get("root_cause") or [cause])[0]
        cause = f"{root.get('type')}: {root.get('reason')}"
    return " ".join(str(cause).split())[:300]
