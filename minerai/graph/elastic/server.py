"""How to reach a server, in a form that can be sent to a worker on another machine."""

from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from minerai.errors import UsageError
from minerai.records import user_path
from minerai.settings import Settings

_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Server:
    url: str
    """Without credentials, so that it can be shown and stored."""
    authorization: str | None = field(default=None, repr=False)
    authorities: str | None = field(default=None, repr=False)
    """The certificates to trust in place of the usual ones, as PEM."""

    @classmethod
    def at(cls, url: str, settings: Settings) -> "Server":
        # The message leaves the URL out, since a malformed one may hold a password anywhere.
        malformed = UsageError(
            "--index must be `embedded` or a URL such as https://localhost:9200."
            " In a password, write / ? # as %2F %3F %23, or set MINERAI_INDEX_PASSWORD."
        )
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
            host = (parts.hostname or "").encode("idna").decode()
        except (ValueError, KeyError):
            raise malformed from None
        if (
            parts.scheme not in _PORTS
            or not host
            or " " in host
            or "@" in parts.path
            or parts.query
            or parts.fragment
        ):
            raise malformed
        host = f"[{host}]" if ":" in host else host
        user, password = (text and unquote(text) for text in (parts.username, parts.password))
        return cls(
            f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}",
            _authorization(settings, user, password),
            _authorities(settings.index_ca_file)
            if settings.index_ca_file and parts.scheme == "https"
            else None,
        )


def _authorization(settings: Settings, user: str | None, password: str | None) -> str | None:
    """What the URL holds comes first, then the API key."""
    if settings.index_api_key and not (user or password):
        key = settings.index_api_key.get_secret_value().strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(
                "The index's API key holds characters that no key has. Copy its `encoded` value."
            )
        return f"ApiKey {_encoded(key) if ':' in key else key}"
    user = user or settings.index_user
    password = password or (settings.index_password and settings.index_password.get_secret_value()) or None
    if bool(user) != bool(password):
        raise UsageError("The index needs both MINERAI_INDEX_USER and MINERAI_INDEX_PASSWORD, or neither.")
    return f"Basic {_encoded(f'{user}:{password}')}" if user else None


def _encoded(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()


def _authorities(file: Path) -> str:
    import ssl

    try:
        text = user_path(file).read_bytes().decode("ascii", "ignore")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{file}: no certificate can be read ({error}). Set MINERAI_INDEX_CA_FILE to a PEM file."
        ) from error
    return text
