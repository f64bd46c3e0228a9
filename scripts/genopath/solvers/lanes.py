"""A Numba type for LANES numbers that stay in vector registers, one lane per fit.

The operations are generic LLVM vector instructions, so they compile on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 32

# Numba supplies an intrinsic's first argument, which its own annotations do not say.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class Lanes(types.Type):
    def __init__(self, dtype: types.Number) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _vector(manager.lookup(lanes.dtype).get_value_type()))


def _vector(element: ir.Type) -> ir.VectorType:
    return ir.VectorType(element, LANES)


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of `array[row]`, for a C-ordered array whose last axis has LANES items."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    rows = builder.bitcast(
        data, context.get_value_type(Lanes(signature.args[0].dtype)).as_pointer()
    )
    return builder.gep(rows, [args[1]])


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    """`value` as `lanes`: a number is cast and copied to every lane."""
    if isinstance(kind, Lanes):
        return value
    empty = context.get_value_type(lanes)(ir.Undefined)
    number = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, _vector(ir.IntType(32))(None))


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, signature, args), align=1)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=1)

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def to_float(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if lanes.dtype == types.float32:
            return args[0]
        return builder.sitofp(args[0], _vector(ir.FloatType()))

    return Lanes(types.float32)(lanes), emit


@intrinsic
def magnitude(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if lanes.dtype == types.int16:
            negative = builder.icmp_signed("<", args[0], args[0].type(None))
            return builder.select(negative, builder.sub(args[0].type(None), args[0]), args[0])
        bits = _vector(ir.IntType(32))
        cleared = builder.and_(builder.bitcast(args[0], bits), bits([2**31 - 1] * LANES))
        return builder.bitcast(cleared, args[0].type)

    return lanes(lanes), emit


@intrinsic
def times_fraction(typing: Any, lanes: Any, numerator: Any) -> Any:
    """⌊lanes × numerator / 2¹⁶⌋, for 16-bit integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = _vector(ir.IntType(32))
        factor = _spread(context, builder, args[1], numerator, lanes)
        product = builder.mul(builder.sext(args[0], wide), builder.sext(factor, wide))
        return builder.trunc(builder.lshr(product, wide([16] * LANES)), args[0].type)

    return lanes(Lanes(types.int16), numerator), emit


@intrinsic
def at_least(typing: Any, left: Any, right: Any) -> Any:
    """A bit per lane, set where left ≥ right, for floats or bytes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compare = builder.icmp_unsigned if left.dtype == types.uint8 else builder.fcmp_ordered
        flags = compare(">=", args[0], _spread(context, builder, args[1], right, left))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(left, right), emit


@intrinsic
def trailing_zeros(typing: Any, bits: Any) -> Any:
    """The lowest lane whose bit is set."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@intrinsic
def prefetch(typing: Any, array: Any, item: Any) -> Any:
    """Start moving `array.flat[item]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        read, keep, is_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, read, keep, is_data])

    return types.void(array, types.intp), emit


def _arithmetic(symbol: Callable[[Any, Any], Any], unsigned: str, signed: str = "") -> None:
    """Define `lanes symbol lanes` and `lanes symbol number`. Integers wrap around."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if isinstance(left.dtype, types.Float):
                name = f"f{unsigned}"
            else:
                name = signed if signed and left.dtype.signed else unsigned
            return getattr(builder, name)(args[0], _spread(context, builder, args[1], right, left))

        return left(left, right), emit

    @overload(symbol, strict=False)
    def _(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if isinstance(left, Lanes) else None


_arithmetic(operator.add, "add")
_arithmetic(operator.sub, "sub")
_arithmetic(operator.mul, "mul")
_arithmetic(operator.and_, "and_")
_arithmetic(operator.rshift, "lshr", "ashr")
