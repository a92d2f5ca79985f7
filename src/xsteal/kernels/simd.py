"""Short float32 vectors for kernels, which LLVM maps onto the registers of whatever CPU it compiles for.

Numba's own loop vectoriser cannot keep a tile of sums in registers, and that is most of a small product's speed.
In arithmetic, a number or a shorter vector is repeated to the length of the longer operand.
"""

import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils, config
from numba.extending import intrinsic, models, overload, register_model

_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the result until any kernel is edited: Numba itself watches only one file."""
    function.__qualname__ += f"_{_SOURCES:08x}"  # It names the cache's file.
    return njit(cache=True, nogil=True, error_model="numpy")(function)


inline = njit(inline="always", error_model="numpy")

_features = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 64 if "+avx512f" in _features else 32 if "+avx2" in _features else 16  # four registers
WIDTH_STEP = 64  # Rows are padded to a multiple of this on every machine.
HEADS = 8

_F32, _I32 = ir.FloatType(), ir.IntType(32)
_FUSE = ("contract",)  # Lets a product and a sum become one instruction.


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector({lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_F32, vector.lanes))


def _constants(kind: ir.Type, values: Any) -> ir.Constant:
    values = list(values)
    return ir.Constant(ir.VectorType(kind, len(values)), values)


def _pick(builder: Any, value: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(value, value, _constants(_I32, lanes))


def _repeat(builder: Any, value: Any, lanes: int) -> Any:
    if not isinstance(value.type, ir.VectorType):
        value = builder.insert_element(_constants(value.type, [0]), value, _I32(0))
    return _pick(builder, value, (lane % value.type.count for lane in range(lanes)))


def _lanewise(emit: Callable[..., Any], *operands: Any) -> tuple[Any, Callable[..., Any]]:
    """The signature and code of an operation on vectors and numbers."""
    lanes = max(operand.lanes for operand in operands if isinstance(operand, Vector))

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        floats = (
            value if isinstance(kind, Vector) else context.cast(builder, value, kind, types.float32)
            for value, kind in zip(values, operands, strict=True)
        )
        return emit(builder, *(_repeat(builder, value, lanes) for value in floats))

    return Vector(lanes)(*operands), code


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanewise(lambda builder, x, y: getattr(builder, instruction)(x, y, flags=_FUSE), a, b)

    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if Vector in (type(a), type(b)) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def if_above(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, else `otherwise`."""
    return _lanewise(
        lambda builder, x, y, yes, no: builder.select(builder.fcmp_ordered(">", x, y), yes, no), a, b, then, otherwise
    )


@inline
def maximum(a: Any, b: Any) -> Any:
    """The larger in each lane. A NaN in `b` comes through."""
    return if_above(a, b, a, b)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: int) -> Any:
    kinds = signature.args
    array = context.make_array(kinds[0])(context, builder, values[0])
    index = [context.cast(builder, values[axis], kinds[axis], types.intp) for axis in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    return builder.bitcast(pointer, ir.VectorType(_F32, lanes).as_pointer())


def _loader(lanes: int) -> Any:
    @intrinsic
    def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
        def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, signature, values, lanes), align=4)

        return Vector(lanes)(matrix, row, column), code

    return load


load = _loader(LANES)  # matrix[row, column : column + LANES]
load_heads = _loader(HEADS)
load_one = _loader(1)  # Unlike indexing, it spends nothing on negative indices.


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Write a vector from matrix[row, column] on."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values, vector.lanes), align=4)

    return types.void(matrix, row, column, vector), code


@intrinsic
def add_to(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Add a vector to the numbers from matrix[row, column] on."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, vector.lanes)
        builder.store(builder.fadd(builder.load(address, align=4), values[3], flags=_FUSE), address, align=4)

    return types.void(matrix, row, column, vector), code


@intrinsic
def zeros(_: Any) -> Any:
    return Vector(LANES)(), lambda *_: _constants(_F32, [0.0] * LANES)


def _halve(builder: Any, value: Any, lanes: int) -> Any:
    while (half := value.type.count // 2) >= lanes:
        value = builder.fadd(_pick(builder, value, range(half)), _pick(builder, value, range(half, 2 * half)))
    return value


@intrinsic
def sum_by_head(_: Any, vector: Any) -> Any:
    """Eight sums: lane c counts towards sum c % 8."""
    return Vector(HEADS)(vector), lambda _, builder, __, values: _halve(builder, values[0], HEADS)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of all lanes."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.extract_element(_halve(builder, values[0], 1), _I32(0))

    return types.float32(vector), code


@intrinsic
def nonzero_lanes(_: Any, vector: Any) -> Any:
    """An integer whose bit c is set if lane c is not zero."""

    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        lanes = builder.fcmp_unordered("!=", values[0], _constants(_F32, [0.0] * LANES))
        return builder.zext(builder.bitcast(lanes, ir.IntType(LANES)), ir.IntType(64))

    return types.uint64(vector), code


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest set bit."""
    return types.int64(bits), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(True))


@intrinsic
def _power_of_two(_: Any, shifted: Any) -> Any:
    """2**n, from floats whose lowest bits hold the integer n + 127."""

    def emit(builder: Any, value: Any) -> Any:
        bits = builder.bitcast(value, ir.VectorType(_I32, shifted.lanes))
        return builder.bitcast(builder.shl(bits, _constants(_I32, [23] * shifted.lanes)), value.type)

    return _lanewise(emit, shifted)


@inline
def exp(x: Any) -> Any:
    """e**x for x <= 0, to float32 precision: 2**n times a Taylor series in what is left."""
    x = maximum(-60.0, x)
    rounder = 1.5 * 2**23 + 127  # Adding it rounds a float32 to an integer.
    shifted = x * 1.4426950408889634 + rounder
    n = shifted - rounder
    r = x - n * 0.693359375 + n * 2.12194440e-4  # ln 2, in two parts
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040)))))))
    return series * _power_of_two(shifted)


@intrinsic
def noise(_: Any, position: Any) -> Any:
    """Uniform numbers in [0, 1): hashes (MurmurHash3's finaliser) of `position` and the integers after it."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        def each(value: int) -> Any:
            return _constants(_I32, [value] * LANES)

        start = _repeat(builder, context.cast(builder, values[0], position, types.int32), LANES)
        bits = builder.add(start, _constants(_I32, range(LANES)))
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            bits = builder.mul(builder.xor(bits, builder.lshr(bits, each(shift))), each(factor))
        whole = builder.sitofp(builder.lshr(bits, each(8)), ir.VectorType(_F32, LANES))
        return builder.fmul(whole, _constants(_F32, [2.0**-24] * LANES))

    return Vector(LANES)(position), code


@kernel
def matrix(rows: int, columns: int) -> np.ndarray:
    """An uninitialised float32 matrix that starts on a cache line."""
    memory = np.empty(rows * columns + 16, np.float32)
    start = -(np.int64(memory.ctypes.data) // 4) % 16
    return memory[start : start + rows * columns].reshape(rows, columns)


@kernel
def zero_matrix(rows: int, columns: int) -> np.ndarray:
    out = matrix(rows, columns)
    for i in range(rows):
        for j in range(columns):
            out[i, j] = 0
    return out
