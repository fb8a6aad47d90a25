"""The RBM's inner loops, compiled on first use. They skip zeros, which tags and samples mostly are.

Every array is float32 and has a row for each sample, unless it is a matrix of weights.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy.linalg.blas import sgemm

Units = NDArray[np.float32]

_compiled = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
_TAYLOR = tuple(1 / np.cumprod([1, *range(1, 8)], dtype=np.float32)[::-1])
_TILE = 64  # columns summed at a time, in the processor's registers
DENSE = 0.4  # the share of non-zero values from which BLAS beats skipping zeros


def product(left: Units, right: Units) -> Units:
    """left @ right, both row-major."""
    if density(left) >= DENSE:
        return left @ right
    out = np.zeros((len(left), right.shape[1]), np.float32)
    _add_sparse_product(out, 1.0, left, right)
    return out


def add_outer(out: Units, scale: float, left: Units, right: Units) -> None:
    """out += scale x left.T @ right, all row-major."""
    if density(left) >= DENSE:
        sgemm(scale, right.T, left.T, 1.0, out.T, trans_b=True, overwrite_c=True)
    else:
        _add_sparse_product(out, scale, left.T, right)


@_compiled
def density(values: Units) -> float:
    flat, count = values.ravel(), 0
    for place in range(len(flat)):
        count += flat[place] != 0
    return count / len(flat)


@_compiled
def _add_sparse_product(out: Units, scale: float, left: Units, right: Units) -> None:
    """out += scale x left @ right: lists what is not zero in `left`, then goes tile by tile."""
    ends, count = np.zeros(len(left) + 1, np.intp), np.uintp(0)
    picks, factors = np.empty(left.size + 1, np.int32), np.empty(left.size + 1, np.float32)
    for row in range(len(left)):
        for column in range(left.shape[1]):
            value = left[row, column]
            picks[count], factors[count] = column, value
            count += np.uintp(value != 0)
        ends[row + 1] = count

    room = np.zeros((len(right) + 2) * _TILE, np.float32)
    room = room[(64 - np.intp(room.ctypes.data % 64)) // 4 :]  # starts on a cache line
    total, tile = room[:_TILE], room[_TILE:]
    for first in range(0, right.shape[1], _TILE):
        start, width = np.uintp(first), np.uintp(min(_TILE, right.shape[1] - first))
        for row in range(len(right)):
            for column in range(width):
                tile[np.uintp(row * _TILE) + column] = right[row, start + column]
        for row in range(len(left)):
            if ends[row] < ends[row + 1]:
                _sum_rows(total, tile, picks, factors, ends[row], ends[row + 1])  # type: ignore[call-arg]
                for column in range(width):
                    out[row, start + column] += np.float32(scale) * total[column]


@intrinsic
def _sum_rows(
    _: Any, total: Any, tile: Any, picks: Any, factors: Any, start: Any, stop: Any
) -> Any:
    """total = factors[start:stop] @ tile[picks[start:stop]], for rows of _TILE values.

    Written in LLVM's vectors: from a plain loop, the sums would go through memory at each row.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        row = ir.VectorType(ir.FloatType(), _TILE)
        firsts = ir.Constant(ir.VectorType(ir.IntType(32), _TILE), None)
        total, tile, picks, factors = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:4], values, strict=False)
        )
        rows = builder.bitcast(tile, row.as_pointer())
        sums = cgutils.alloca_once_value(builder, row(None))  # type: ignore[no-untyped-call]
        with cgutils.for_range(builder, values[5], start=values[4]) as loop:
            pick, factor = (builder.load(builder.gep(a, [loop.index])) for a in (picks, factors))
            factor = builder.insert_element(row(None), factor, ir.IntType(32)(0))
            factor = builder.shuffle_vector(factor, factor, firsts)
            term = builder.fmul(factor, builder.load(builder.gep(rows, [pick]), align=64))
            builder.store(builder.fadd(builder.load(sums), term), sums)
        builder.store(builder.load(sums), builder.bitcast(total, row.as_pointer()), align=64)

    return types.void(total, tile, picks, factors, start, stop), build


@_compiled
def logistic(inputs: Units, bias: Units) -> Units:
    """sigma(inputs + bias), in place, to five digits.

    e^x is the 64th power of a series in x / 64, since the compiler cannot vectorise `exp`.
    """
    one, limit = np.float32(1), np.float32(40)  # smaller probabilities lead to slow denormals
    for row in range(len(inputs)):
        values = inputs[row]
        for unit in range(len(bias)):
            x = min(max(values[unit] + bias[unit], -limit), limit) * np.float32(-1 / 64)
            power = np.float32(0)
            for coefficient in _TAYLOR:
                power = power * x + coefficient
            for _ in range(6):
                power *= power
            values[unit] = one / (one + power)
    return inputs


@_compiled
def sample(probabilities: Units, bits: NDArray[np.uint16]) -> Units:
    """States of 0 or 1, each drawn with 16 random bits."""
    flat = probabilities.ravel()
    states = np.empty_like(flat)
    for place in range(len(flat)):
        on = np.float32(bits[place]) + np.float32(0.5) < flat[place] * np.float32(2**16)
        states[place] = np.float32(1) if on else np.float32(0)
    return states.reshape(probabilities.shape)


@_compiled
def add_difference(out: Units, scale: float, first: Units, second: Units) -> float:
    """out += scale x the sum of the rows of first - second. Returns their sum of squares."""
    factor, squares = np.float32(scale), 0.0
    for row in range(len(first)):
        in_row = np.float32(0)
        for unit in range(len(out)):
            difference = first[row, unit] - second[row, unit]
            out[unit] += factor * difference
            in_row += difference * difference
        squares += float(in_row)
    return squares


@_compiled
def advance(values: Units, step: Units, momentum: float, decay: float) -> None:
    """Takes a step, less `decay` x the values, and leaves its share of the next. Flat arrays."""
    kept, lost = np.float32(momentum), np.float32(decay)
    for place in range(len(values)):
        change = step[place] - lost * values[place]
        values[place] += change
        step[place] = kept * change
