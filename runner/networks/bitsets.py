"""Sets of rows or of nodes as arrays of 64-bit words, and the machine instructions that work on them.

Member ``i`` is bit ``i % 64`` of word ``i // 64``. The instructions are LLVM's, so every processor gets its own best.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from runner.kernels import Intrinsic, inner, kernel

LANES = 16
"""Counters that `add_where` and `append_digit` handle at once."""
ONE = np.uint64(1)
_LANE, _VECTOR = ir.IntType(32), ir.VectorType(ir.IntType(32), LANES)


def n_words(n_members: int) -> int:
    """Words in a bitset that can hold so many members."""
    return (n_members + 63) // 64


def pack(flags: np.ndarray) -> np.ndarray:
    """Booleans as bitsets, along the last axis.

    >>> pack(np.array([True, False, True])).tolist()
    [5]
    """
    packed = np.zeros((*flags.shape[:-1], 8 * n_words(flags.shape[-1])), np.uint8)
    packed[..., : (flags.shape[-1] + 7) // 8] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(bitsets: np.ndarray, n_members: int) -> np.ndarray:
    """The reverse of `pack`."""
    octets = np.ascontiguousarray(bitsets).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=n_members, bitorder="little").astype(bool)


def sizes(bitsets: np.ndarray) -> np.ndarray:
    """The number of members of each bitset."""
    return np.bitwise_count(bitsets).sum(axis=-1, dtype=np.int64)


@Intrinsic
def popcount(types: Any, _word: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@Intrinsic
def lowest_bit(types: Any, _word: Any) -> Any:
    """The position of the first set bit."""
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.cttz(args[0], ir.IntType(1)(0))


def _lanes_at(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, vector: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, _LANE(0))
    return builder.shuffle_vector(first, first, _VECTOR(None))


@Intrinsic
def add_where(types: Any, counters: Any, _offset: Any, _bits: Any, _amount: Any) -> Any:
    """Add ``amount`` to those of the 16 uint32 counters from flat position ``offset`` whose bit is set."""

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        place = _lanes_at(context, builder, counters, args[0], args[1], _VECTOR)
        chosen = builder.bitcast(args[2], ir.VectorType(ir.IntType(1), LANES))
        added = builder.select(chosen, _spread(builder, args[3]), _VECTOR(None))
        builder.store(builder.add(builder.load(place, align=4), added), place, align=4)

    return types.void(counters, types.int64, types.uint16, types.uint32), build


@Intrinsic
def append_digit(types: Any, numbers: Any, _offset: Any, _base: Any, digits: Any, _digits_offset: Any) -> Any:
    """``number = number * base + digit`` for 16 uint32 numbers and uint8 digits, from their flat positions."""

    def build(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        place = _lanes_at(context, builder, numbers, args[0], args[1], _VECTOR)
        source = _lanes_at(context, builder, digits, args[3], args[4], ir.VectorType(ir.IntType(8), LANES))
        shifted = builder.mul(builder.load(place, align=4), _spread(builder, args[2]))
        builder.store(builder.add(shifted, builder.zext(builder.load(source, align=1), _VECTOR)), place, align=4)

    return types.void(numbers, types.int64, types.uint32, digits, types.int64), build


@inner
def bit(member: int) -> np.uint64:
    """A member's bit within its word."""
    return ONE << np.uint64(member & 63)


@inner
def mix(value: np.uint64) -> np.uint64:
    """SplitMix64's scrambler (Steele, Lea and Flood, 2014): a hash, and on successive values a random stream."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel(error_model="numpy")
def fingerprints(bitsets: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each bitset."""
    hashes = np.zeros(len(bitsets), np.uint64)
    for i in range(len(bitsets)):
        for w in range(bitsets.shape[1]):
            hashes[i] = mix(hashes[i] ^ bitsets[i, w])
    return hashes
