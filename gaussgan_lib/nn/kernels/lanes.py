"""A numba type for 16 floats that the processor works on at once.

A kernel is then the plain formula for one sequence, run on 16 sequences side by side. Left to
find such vectors itself, the compiler gives up on loops as short as a head of width 2.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)
from numba.np.arrayobj import populate_array

LANES = 16
LOG2_E = math.log2(math.e)
FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTEGERS, SHORTS = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.IntType(16), LANES)

# What these decorate is called from compiled code, with other arguments than it is written with.
intrinsic: Any = extending.intrinsic
kernel: Any = njit(error_model="numpy")
inlined: Any = njit(error_model="numpy", forceinline=True)


class BFloat(ir.Type):
    def _to_string(self) -> str:
        return "bfloat"


class LanesType(types.Type):
    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, LanesType) else None


class HalvesType(LanesType):
    """Lanes that are bfloat16 while they lie in memory: the upper half of each float."""


Lanes, Halves = LanesType("Lanes"), HalvesType("Halves")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))
lower_cast(LanesType, LanesType)(lambda context, builder, source, target, value: value)


@register_model(HalvesType)
class HalvesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, FLOATS)

    def get_data_type(self) -> Any:
        return SHORTS

    def as_data(self, builder: Any, value: Any) -> Any:
        rounded = builder.add(builder.bitcast(value, INTEGERS), INTEGERS(2**15))
        return builder.trunc(builder.lshr(rounded, INTEGERS(16)), SHORTS)

    def from_data(self, builder: Any, value: Any) -> Any:
        return builder.bitcast(builder.shl(builder.zext(value, INTEGERS), INTEGERS(16)), FLOATS)


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A number stands for itself in every lane."""
    if isinstance(kind, LanesType):
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, INTEGERS(None))


def _define(function: Callable, emit: Callable) -> None:
    """Let `function` of two values take lanes, with `emit(builder, a, b)` as its code."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    type_callable(function)(lambda _: lambda a, b: Lanes if {a, b} & {Lanes, Halves} else None)
    for kinds in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        lower_builtin(function, *kinds)(lower)


def _arithmetic(name: str) -> Callable:
    # Products and sums may fuse, but never change their order: `exp2` relies on how they round.
    return lambda builder, a, b: getattr(builder, f"f{name}")(a, b, flags=["contract"])


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, values, fastmath=["reassoc"])


def maximum(a: Any, b: Any) -> Any:
    """The larger in each lane; NaN where `b` is."""


def copysign(size: Any, sign: Any) -> Any:
    """`size` with the sign of `sign`, in each lane."""


for _name, _python in {"add": "add", "sub": "sub", "mul": "mul", "div": "truediv"}.items():
    _define(getattr(operator, _python), _arithmetic(_name))
    _define(getattr(operator, f"i{_python}"), _arithmetic(_name))
_define(maximum, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(copysign, lambda builder, a, b: _call(builder, "copysign", FLOATS, a, b))


@intrinsic
def full(_: Any, number: Any) -> Any:
    """`number` in every lane."""
    return Lanes(number), lambda context, builder, _, x: _as_vector(context, builder, x[0], number)


@intrinsic
def sqrt(_: Any, x: Any) -> Any:
    return Lanes(Lanes), lambda _, builder, __, x: _call(builder, "sqrt", FLOATS, *x)


@intrinsic
def total(_: Any, x: Any) -> Any:
    """The sum over the lanes."""
    zero = ir.FloatType()(0)
    return types.float32(x), lambda _, b, __, x: _call(b, "vector.reduce.fadd", zero.type, zero, *x)


@intrinsic
def masked(_: Any, x: Any, bits: Any) -> Any:
    """`x` in the lanes whose bit of a uint16 is set, and zero in the others."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kept = builder.bitcast(values[1], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(kept, values[0], FLOATS(None))

    return Lanes(Lanes, types.uint16), emit


@intrinsic
def add_pair_products(_: Any, sums: Any, pairs: Any, pair: Any) -> Any:
    """AVX-512's bfloat16 instruction. A float's bits hold two values; both products are added."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums, pairs, one = values
        halves = ir.VectorType(BFloat(), 2 * LANES)
        kind = ir.FunctionType(FLOATS, [FLOATS, halves, halves])
        name = "llvm.x86.avx512bf16.dpbf16ps.512"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        factors = (pairs, _as_vector(context, builder, one, types.float32))
        return builder.call(function, [sums, *(builder.bitcast(x, halves) for x in factors)])

    return Lanes(Lanes, Lanes, types.float32), emit


@intrinsic
def _add_to_exponent(_: Any, x: Any, low_bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        x, low_bits = (builder.bitcast(value, INTEGERS) for value in values)
        return builder.bitcast(builder.add(x, builder.shl(low_bits, INTEGERS(23))), FLOATS)

    return Lanes(Lanes, Lanes), emit


# Polynomials for 2**x within ±1/2, highest power first, with relative errors of 2e-7 and 8e-5.
PRECISE = (1.3276472e-3, 9.6755413e-3, 0.055507133, 0.24022120, 0.69314697, 1.00000007)
ROUGH = (0.05517167, 0.24261112, 0.69326099, 0.99992807)


@inlined
def exp2(x: Any, polynomial: tuple[float, ...] = PRECISE) -> Any:
    """2 to the power of `x`, from -125 to 125."""
    rounded = x + 1.5 * 2**23  # leaves the nearest integer in the lowest bits
    rest, power = x - (rounded - 1.5 * 2**23), full(polynomial[0])
    for coefficient in polynomial[1:]:
        power = power * rest + coefficient
    return _add_to_exponent(power, rounded)


@kernel
def empty(rows: int, features: int) -> np.ndarray:
    """Room for (row, feature, lane), in which no lanes straddle two cache lines."""
    size = rows * features * LANES
    room = np.empty(size + LANES, np.float32)
    start = -np.int64(room.ctypes.data // 4) % LANES
    return room[start : start + size].reshape(rows, features, LANES)


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any], owner: Any) -> Any:
    """A contiguous view, whose strides are therefore never read."""
    array, size = context.make_array(kind)(context, builder), context.get_constant(types.intp, 64)
    populate_array(array, builder.bitcast(data, array.data.type), shape, shape, size, owner)
    return array._getvalue()


@intrinsic
def lanes(_: Any, array: Any) -> Any:
    """A contiguous array of (..., 16) float32, or bfloat16 as uint16, as lanes of shape (...)."""
    if array.layout != "C":
        return None
    element = {types.float32: Lanes, types.uint16: Halves}[array.dtype]
    kind = types.Array(element, array.ndim - 1, "C", aligned=False)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = context.make_array(array)(context, builder, *values)
        shape = cgutils.unpack_tuple(builder, given.shape)[:-1]
        context.nrt.incref(builder, array, *values)
        return _array(context, builder, kind, given.data, shape, given.meminfo)

    return kind(array), emit


@intrinsic(prefer_literal=True)
def registers(_: Any, rows: Any, columns: Any) -> Any:
    """Zeroed lanes of a small, constant shape, which the compiler keeps out of memory."""
    shape, kind = (rows.literal_value, columns.literal_value), types.Array(Lanes, 2, "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        space = ir.ArrayType(FLOATS, shape[0] * shape[1])
        data = cgutils.alloca_once(builder, space)
        for index in range(space.count):
            builder.store(FLOATS(None), cgutils.gep_inbounds(builder, data, 0, index))
        sizes = [context.get_constant(types.intp, size) for size in shape]
        return _array(context, builder, kind, data, sizes, None)

    return kind(rows, columns), emit
