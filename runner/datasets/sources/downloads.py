"""Files at a URL or on OpenML, fetched once into the user's cache folder."""

import hashlib
import json
import os
import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from runner.datasets.size_limits import check_bytes
from runner.datasets.sources.file_names import is_url
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.settings import Limits

CACHE_VARIABLE = "ARFF_RUNNER_CACHE"
OPENML_VARIABLE = "ARFF_RUNNER_OPENML"
OPENML_SERVER = "https://www.openml.org"
TIMEOUT_SECONDS = 30
RETRY_SECONDS: tuple[float, ...] = (1, 2, 4)
"""The pause before each further try."""
_BUSY_STATUSES = (408, 429, 500, 502, 503, 504)
_OPENML_BUSY = "107"
"""OpenML's code for a failed connection to its database, which it sends with the status 412."""
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


@dataclass(frozen=True)
class OpenmlDataset:
    path: Path
    targets: list[str]
    ignored: list[str]
    """The row identifier, and the columns that its uploader excludes from modelling."""
    warnings: list[str]


class _PassingError(InputError):
    """A download failed in a way that may pass, so it is worth another try."""


def download(url: str, source: str, limits: Limits, check: Callable[[Path], object] | None = None) -> Path:
    """The cached copy. Only a complete download on which ``check`` raises nothing enters the cache."""
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("arff-runner")).expanduser()
    path = folder / hashlib.sha256(url.encode()).hexdigest()
    if path.is_file():
        return path
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            partial = Path(scratch) / "partial"
            _fetch_with_retries(url, partial, source, limits)
            if check:
                check(partial)
            partial.replace(path)
    except OSError as error:
        raise InputError(f"{source}: cannot save it in {folder}: {error.strerror}; set {CACHE_VARIABLE}") from None
    return path


def _fetch_with_retries(url: str, path: Path, source: str, limits: Limits) -> None:
    for pause in RETRY_SECONDS:
        try:
            return _fetch(url, path, source, limits)
        except _PassingError:
            time.sleep(pause)
    return _fetch(url, path, source, limits)


def _fetch(url: str, path: Path, source: str, limits: Limits) -> None:
    import requests

    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:
            chunks = response.iter_content(1 << 16)
            if response.status_code != 200:
                code, detail = _openml_error(next(chunks, b""))
                failure = (
                    _PassingError if response.status_code in _BUSY_STATUSES or code == _OPENML_BUSY else InputError
                )
                raise failure(f"{source}: the server answered {response.status_code}: {detail or response.reason}")
            for chunk in chunks:
                if not file.tell() and _WEB_PAGE.match(chunk):
                    raise InputError(f"{source}: the server sent a web page; use the address of the raw file")
                check_bytes(file.tell() + len(chunk), source, limits)
                file.write(chunk)
            if not file.tell():
                raise InputError(f"{source}: the server sent an empty file")
    except InputError:
        raise
    except (requests.RequestException, ValueError) as error:  # the second for a malformed address
        causes = {
            requests.Timeout: f"no answer within {TIMEOUT_SECONDS} s",
            requests.exceptions.SSLError: "the server's certificate was not accepted",
            requests.ConnectionError: "the server cannot be reached",
            requests.exceptions.ChunkedEncodingError: "the connection broke off",
        }
        cause = next((text for kind, text in causes.items() if isinstance(error, kind)), str(error))
        may_pass = type(error) in (requests.ConnectionError, requests.exceptions.ChunkedEncodingError)
        raise (_PassingError if may_pass else InputError)(f"{source}: the download failed: {cause}") from None


def _openml_error(body: bytes) -> tuple[str, str]:
    """The code and the message of an error that OpenML sends as JSON or XML."""
    text = body.decode(errors="replace")
    code, message = (re.search(rf'(?:"{key}"\s*:\s*"?|<oml:{key}>)([^"<,}}]*)', text) for key in ("code", "message"))
    return code[1].strip() if code else "", message[1][:200] if message else ""


def fetch_openml(source: str, limits: Limits) -> OpenmlDataset:
    """The dataset ``openml:ID``, through version 1 of OpenML's REST API."""
    number = source.removeprefix("openml:").strip()
    if not re.fullmatch(r"[0-9]+", number):
        raise InputError(f'{source}: expected a dataset\'s number, as in "openml:61"')
    server = (os.environ.get(OPENML_VARIABLE) or OPENML_SERVER).rstrip("/")

    def described(path: Path) -> dict[str, Any]:
        try:
            description = json.loads(path.read_bytes())["data_set_description"]
            if is_url(description["url"]):
                return description
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pass
        raise InputError(f"{source}: the server's answer does not describe a dataset with a file to download")

    described_in = download(f"{server}/api/v1/json/data/{number}", source, limits, described)
    description = described(described_in)

    def verify(path: Path) -> None:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
        if digest != (description.get("md5_checksum") or digest):
            raise InputError(f"{source}: the download does not have the checksum that OpenML states; try again")

    try:
        path = download(description["url"], source, limits, verify)
    except InputError:
        described_in.unlink(missing_ok=True)  # its address or checksum may be what is wrong
        raise
    return OpenmlDataset(
        path=path,
        targets=_names(description.get("default_target_attribute")),
        ignored=_names(description.get("row_id_attribute")) + _names(description.get("ignore_attribute")),
        warnings=_doubts(description),
    )


def _doubts(description: dict[str, Any]) -> list[str]:
    status = description.get("status", "active")
    doubts = [] if status == "active" else [f"OpenML marks this dataset as {quoted(status)}."]
    for key, what in (("error", "an error"), ("warning", "a warning")):
        if text := description.get(key):
            doubts.append(f"OpenML has recorded {what} for this dataset: {quoted(text, most=300)}.")
    return doubts


def _names(field: object) -> list[str]:
    """OpenML gives several names as a list, or in one text with commas and perhaps quotes."""
    names = field if isinstance(field, list) else str(field or "").split(",")
    return [name for written in names if (name := str(written).strip().strip('"'))]
