"""What data files' names say: a dataset's name, and whether a file is one side of a split."""

import re
from itertools import takewhile
from pathlib import PurePosixPath
from urllib.parse import unquote

_AROUND_URL_PATH = re.compile(r"^\w+://[^/?#]*|[?#].*")
_COMPRESSION = re.compile(r"\.(gz|bz2|xz|zip)$", re.IGNORECASE)
_TRAIN = re.compile(r"(?<![a-zA-Z])(?i:train(ing)?|tra|trn)(?![a-z])|Train(ing)?(?![a-z])")
_TEST = re.compile(r"(?<![a-zA-Z])(?i:test(ing)?|tst|tes)(?![a-z])|Test(ing)?(?![a-z])")
_TRAILING_SIDE = re.compile(r"[-_. ]?(train(ing)?|test(ing)?)$", re.IGNORECASE)


def is_url(path: str) -> bool:
    return path.lower().startswith(("http://", "https://"))


def _file(path: str) -> PurePosixPath:
    path = unquote(_AROUND_URL_PATH.sub("", path)).rstrip("/") if is_url(path) else path.replace("\\", "/")
    return PurePosixPath(_COMPRESSION.sub("", path))


def extension(path: str) -> str:
    """In lower case, less that of the compression."""
    return _file(path).suffix.lower()


def stem(path: str) -> str:
    """The name of the dataset in a file.

    >>> stem("data/iris.v2.arff.gz"), stem("builtin:vote"), stem("openml:61")
    ('iris.v2', 'vote', 'openml-61')
    """
    if path.startswith(("builtin:", "openml:")):
        return path.removeprefix("builtin:").replace(":", "-")
    return _file(path).stem or "data"


def without_side(name: str) -> str:
    """
    >>> without_side("scene-train")
    'scene'
    """
    return _TRAILING_SIDE.sub("", name)


def common_stem(paths: list[str]) -> str:
    """The name of a dataset that lies in several files.

    >>> common_stem(["vowel-train.arff", "vowel-test.arff"]), common_stem(["iris-10-{fold}tra.dat"])
    ('vowel', 'iris-10')
    """
    stems = [stem(path) for path in paths]
    if len(paths) == 1 and "{fold}" not in paths[0]:
        return stems[0]
    shared = _common_start([without_side(name).partition("{fold}")[0] for name in stems]).rstrip("-_. ")
    return (
        shared or _file(paths[0].partition("{fold}")[0] + "x").parent.name.strip(".") or stems[0].replace("{fold}", "")
    )


def split_pair(paths: list[str]) -> tuple[str, str] | None:
    """A training file and a test file among the paths, if their names or folders tell of one.

    >>> split_pair(["a_TRAIN.arff", "contest.arff", "a_TEST.arff"])
    ('a_TRAIN.arff', 'a_TEST.arff')
    """
    shared = len(_common_start(paths).rpartition("/")[0])
    train = next((path for path in paths if _TRAIN.search(path[shared:])), None)
    test = next((path for path in paths if _TEST.search(path[shared:]) and path != train), None)
    return (train, test) if train and test else None


def _common_start(texts: list[str]) -> str:
    """
    >>> _common_start(["iris-10", "iris-2", "iris"]), _common_start([])
    ('iris', '')
    """
    columns = zip(*texts, strict=False)
    return "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, columns))
