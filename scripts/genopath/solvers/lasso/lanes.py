"""A Numba type for LANES numbers that stay in vector registers, one lane per fit.

The operations are generic LLVM vector instructions, so they compile on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from genopath.solvers.lasso.instructions import LANES, call, intrinsic, splat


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
    return splat(builder, context.cast(builder, value, kind, lanes.dtype), LANES)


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
        return builder.sitofp(args[0], _vector(ir.FloatType()))

    return Lanes(types.float32)(lanes), emit


@intrinsic
def magnitude(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call(builder, f"llvm.fabs.v{LANES}f32", args[0].type, *args)

    return lanes(Lanes(types.float32)), emit


@intrinsic
def square_root(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call(builder, f"llvm.sqrt.v{LANES}f32", args[0].type, *args)

    return lanes(Lanes(types.float32)), emit


@intrinsic
def at_least(typing: Any, left: Any, right: Any) -> Any:
    """A bit per lane, set where left ≥ right."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _bits(builder, builder.fcmp_ordered(">=", *args))

    return types.int64(left, right), emit


@intrinsic
def nonzero(typing: Any, lanes: Any) -> Any:
    """A bit per lane of integers, set where it is not zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _bits(builder, builder.icmp_unsigned("!=", args[0], args[0].type(None)))

    return types.int64(lanes), emit


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


@intrinsic
def trailing_zeros(typing: Any, bits: Any) -> Any:
    """The lowest lane whose bit is set, or 64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), emit


def _arithmetic(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    """Define `lanes symbol lanes` and `lanes symbol number`."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            other = _spread(context, builder, args[1], right, left)
            if isinstance(left.dtype, types.Integer):
                return getattr(builder, instruction)(args[0], other)
            return getattr(builder, f"f{instruction}")(args[0], other, flags=["contract"])

        return left(left, right), emit

    @overload(symbol, strict=False)
    def _(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if isinstance(left, Lanes) else None


_arithmetic(operator.add, "add")
_arithmetic(operator.sub, "sub")
_arithmetic(operator.mul, "mul")
