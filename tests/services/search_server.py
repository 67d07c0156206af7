"""A search server for tests: a real OpenSearch, behind an adapter that passes it off as Elasticsearch."""

import http.client
import os
import shutil
import ssl
import tempfile
import threading
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from services.servers import PROGRAMS, free_port, running

__all__ = ["search_server"]

_HOME = PROGRAMS / "libexec" / "opensearch"


class Adapter(ThreadingHTTPServer):
    """The official client wants a product header, and OpenSearch refuses the client's media types.

    `intercept(request, body, forward)` may answer in the server's place, with a status and a body.
    """

    def __init__(self, upstream, certificate=None, intercept=None):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream, self.intercept = upstream, intercept
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that hangs up, or a server that is down, just ends the connection."""

    def close(self):
        self.shutdown()
        self.server_close()


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.upstream)) as self.upstream:
            super().handle()

    def forward(self, body):
        kind = "x-ndjson" if "ndjson" in self.headers.get("Content-Type", "") else "json"
        self.upstream.request(self.command, self.path, body, {"Content-Type": f"application/{kind}"})
        reply = self.upstream.getresponse()
        return reply.status, reply.read()

    def relay(self):
        body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        if len(body) < length:
            raise ConnectionError
        intercept = self.server.intercept
        status, reply = (intercept and intercept(self, body, self.forward)) or self.forward(body)
        self.send_response(status)
        self.send_header("X-Elastic-Product", "Elasticsearch")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = relay

    def log_message(self, *_):
        pass


class SearchServer:
    """Keeps its data in `folder`, which the user `nobody` must be able to reach."""

    def __init__(self, folder, heap="512m", java_options=""):
        self._folder, self._options = Path(folder), f"-Xms{heap} -Xmx{heap} {java_options}"
        self._process = ExitStack()
        self.port = free_port()
        self._configure()
        self._adapter = Adapter(self.port)
        self.url = self._adapter.url

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._adapter.close()

    def start(self):
        """Returns when all that it held before can be searched."""
        command = [_HOME / "bin" / "opensearch"]
        if os.getuid() == 0:  # It refuses root.
            for path in (self._folder, *self._folder.rglob("*")):
                shutil.chown(path, "nobody")
            command = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", *command]
        environment = os.environ | {
            "OPENSEARCH_JAVA_HOME": str(PROGRAMS / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(self._folder / "config"),
            "OPENSEARCH_TMPDIR": str(self._folder / "tmp"),
            "OPENSEARCH_JAVA_OPTS": self._options,
        }
        log = self._folder / "output.log"
        process = running(command, log, self._is_ready, env=environment, cwd=self._folder)
        self.pid = self._process.enter_context(process).pid

    def kill(self):
        self._process.close()

    def _is_ready(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        with closing(connection), suppress(OSError, http.client.HTTPException):
            connection.request("GET", "/_cluster/health?wait_for_status=yellow&timeout=1s")
            return connection.getresponse().status == http.HTTPStatus.OK
        return False

    def _configure(self):
        assert _HOME.exists(), f"no OpenSearch in {PROGRAMS}: run `make test-services`"
        (_HOME / "plugins").mkdir(exist_ok=True)
        config = shutil.copytree(_HOME / "config", self._folder / "config", dirs_exist_ok=True)
        for name in ("data", "logs", "tmp"):
            (self._folder / name).mkdir(exist_ok=True)
        options = (config / "jvm.options").read_text().replace("logs/", f"{self._folder}/logs/")
        (config / "jvm.options").write_text(options.replace("Path=data", f"Path={self._folder}/data"))
        settings = {
            "discovery.type": "single-node",
            "node.name": "test",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "path.data": self._folder / "data",
            "path.logs": self._folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            # As in Elasticsearch 8 and later.
            "action.destructive_requires_name": "true",
        }
        (config / "opensearch.yml").write_text("".join(f"{key}: {one}\n" for key, one in settings.items()))


@pytest.fixture(scope="session")
def search_server():
    # Not under pytest's folder, which only its owner may enter. The quick compiler suits short runs.
    with (
        tempfile.TemporaryDirectory(prefix="minerai-search-") as folder,
        SearchServer(folder, java_options="-XX:TieredStopAtLevel=1") as server,
    ):
        yield server
