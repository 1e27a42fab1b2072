import pytest

from runner.datasets.reading import read_data
from runner.datasets.sources.downloads import CACHE_VARIABLE, OPENML_VARIABLE
from runner.errors import InputError


@pytest.fixture(autouse=True)
def _offline(tmp_path, monkeypatch):
    """Each test has its own folder and cache, and OpenML has no address unless the test starts a server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setenv(OPENML_VARIABLE, "unset://")


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file in the working folder, and returns its name."""

    def save(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture
def read(save):
    """Reads text or bytes as a data file with the given dataset keys."""
    return lambda content, file="data.csv", **keys: read_data(save(file, content), **keys)


@pytest.fixture
def refusal(read):
    """The message with which such a file is refused."""

    def refusal(content, file="data.csv", **keys):
        with pytest.raises(InputError) as caught:
            read(content, file, **keys)
        return str(caught.value)

    return refusal
