"""Hashes of content, from which the store's keys and the tasks' seeds are made."""

import hashlib
import json
from typing import Any

import numpy as np


def digest(*parts: Any) -> str:
    """128 bits of SHA-256 over bytes, arrays and JSON values. An array's width and byte order do not count.

    >>> digest(np.array([1, 2], dtype=np.int32)) == digest(np.array([1, 2], dtype=np.int64))
    True
    """
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            values = np.ascontiguousarray(part, dtype="<f8" if part.dtype.kind == "f" else "<i8")
            hashed.update(f"{values.dtype.kind}{values.shape}".encode())
            flat = values.ravel()
            for start in range(0, flat.size, 1 << 20):
                block = flat[start : start + (1 << 20)]
                # NaN has many bit patterns, and which one arises depends on the processor.
                hashed.update((np.where(np.isnan(block), np.nan, block) if part.dtype.kind == "f" else block).data)
        else:
            data = part if isinstance(part, bytes) else json.dumps(part, sort_keys=True, default=str).encode()
            hashed.update(f"b{len(data)}:".encode() + data)
    return hashed.hexdigest()[:32]


def seed_from(*parts: Any) -> int:
    """A seed of 31 bits that depends on nothing but ``parts``."""
    return int(digest(*parts)[:8], 16) >> 1
