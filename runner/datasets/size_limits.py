"""Refusals of input that is past one of the ``[limits]``."""

from runner.errors import InputError
from runner.settings import Limits


def _refusal(source: str, excess: str, key: str) -> InputError:
    return InputError(f"{source}: {excess}. If that is intended, raise `{key}` under [limits] in the experiment file")


def check_cells(cells: int, source: str, limits: Limits) -> None:
    if cells > limits.cells:
        raise _refusal(
            source, f"more than {limits.cells:,} cells (rows × attributes, or the stored cells of sparse data)", "cells"
        )


def check_bytes(size: int, source: str, limits: Limits) -> None:
    if size > limits.unzipped_mb * 1_000_000:
        raise _refusal(source, f"the content is larger than {limits.unzipped_mb:,} MB", "unzipped_mb")


def check_nesting(depth: int, source: str, limits: Limits) -> None:
    if depth > limits.nesting:
        raise _refusal(source, f"nested more than {limits.nesting} levels deep", "nesting")
