"""Processor instructions that Numba does not offer, written as LLVM code.

This is the only module whose code depends on the processor. Its byte product has three forms:
AVX-512 VNNI's, AVX2's, and a generic one for all other processors.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen

_CHOSEN = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = (codegen.get_host_cpu_features() if _CHOSEN is None else _CHOSEN).split(",")

VNNI = "+avx512vnni" in _FEATURES
LANES = 32  # vectors that `multiply_rows` multiplies at once
ROWS = 8 if VNNI else 2  # rows that it multiplies them with: as many as the registers hold
STRETCH = 4 if VNNI else 32  # samples in each of its steps
WINDOW = 64 if "+avx512vbmi" in _FEATURES else 16  # bytes that one instruction can shuffle

_I8, _I16, _I32, _I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
_WORDS = ir.VectorType(_I32, 16 if VNNI else 8)  # a register
_SHORTS = ir.VectorType(_I16, 2 * _WORDS.count)

# Numba supplies an intrinsic's first argument, which its own annotations do not say.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def call(builder: Any, name: str, result: ir.Type, *args: Any) -> Any:
    """Emit a call to a function of LLVM or of the C library."""
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def splat(builder: Any, value: Any, count: int) -> Any:
    """Emit a vector of `count` copies of `value`."""
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, _I32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_I32, count)(None))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, item: Any, to: ir.Type) -> Any:
    """The address of `array.flat[item]`, as a pointer to the type `to`."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [item]), to.as_pointer())


@intrinsic
def prefetch(typing: Any, array: Any, item: Any) -> Any:
    """Start moving `array.flat[item]` into the cache. `item` may be out of bounds."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _pointer(context, builder, array, args[0], args[1], _I8)
        read, keep, is_data = _I32(0), _I32(3), _I32(1)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep, is_data)

    return types.void(array, types.intp), emit


@intrinsic
def shuffle(typing: Any, source: Any, at: Any, orders: Any, row: Any, out: Any, to: Any) -> Any:
    """Set WINDOW bytes from `out.flat[to]` on to `source.flat[at + orders[row]]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        window = ir.VectorType(_I8, WINDOW)
        values = builder.load(_pointer(context, builder, source, args[0], args[1], window), align=1)
        first = builder.mul(args[3], _I64(WINDOW))
        order = builder.load(_pointer(context, builder, orders, args[2], first, window), align=1)
        result = window(ir.Undefined)
        for place in map(_I32, range(WINDOW)):  # LLVM turns this into one instruction.
            value = builder.extract_element(values, builder.extract_element(order, place))
            result = builder.insert_element(result, value, place)
        builder.store(result, _pointer(context, builder, out, args[4], args[5], window), align=1)

    return types.void(source, types.intp, orders, types.intp, out, types.intp), emit


@intrinsic
def multiply_rows(typing: Any, codes: Any, row: Any, deck: Any, steps: Any, totals: Any) -> Any:
    """Set ROWS rows of `totals`, from `row` on, to those rows of `codes` times a deck.

    `codes` is uint8, rows by at least `steps` × STRETCH samples. `deck` is int32, groups of four
    samples by LANES, each item being four int8. `totals` is int32, rows by LANES.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        shape = context.make_array(codes)(context, builder, args[0]).shape
        width, parts = builder.extract_value(shape, 1), LANES // _WORDS.count
        starts = [builder.mul(builder.add(args[1], _I64(r)), width) for r in range(ROWS)]
        rows = [_pointer(context, builder, codes, args[0], start, _I32) for start in starts]
        lanes = _pointer(context, builder, deck, args[2], _I64(0), _WORDS)
        sums = [cgutils.alloca_once_value(builder, _WORDS(None)) for _ in range(ROWS * parts)]

        def pairs(quad: Any) -> list[tuple[Any, Any]]:
            """Four samples of each row, beside those of each register's worth of lanes."""
            first = builder.mul(quad, _I64(parts))
            places = (builder.gep(lanes, [builder.add(first, _I64(p))]) for p in range(parts))
            right = [builder.load(place, align=1) for place in places]
            left = (builder.load(builder.gep(row, [quad]), align=1) for row in rows)
            return [(a, b) for a in (splat(builder, a, _WORDS.count) for a in left) for b in right]

        with cgutils.for_range(builder, args[3]) as step:
            (_step_in_32_bits if VNNI else _step_in_16_bits)(builder, pairs, step.index, sums)
        out = _pointer(context, builder, totals, args[4], builder.mul(args[1], _I64(LANES)), _WORDS)
        for place, total in enumerate(sums):
            builder.store(builder.load(total), builder.gep(out, [_I64(place)]), align=1)

    return types.void(codes, types.intp, deck, types.intp, totals), emit


def _step_in_32_bits(builder: Any, pairs: Callable, step: Any, sums: list) -> None:
    for total, pair in zip(sums, pairs(step), strict=True):
        name = "llvm.x86.avx512.vpdpbusd.512"
        builder.store(call(builder, name, _WORDS, builder.load(total), *pair), total)


def _step_in_16_bits(builder: Any, pairs: Callable, step: Any, sums: list) -> None:
    """Each 16-bit sum takes the first two, or the last two, of every four samples of the step."""
    shorts = [cgutils.alloca_once_value(builder, _SHORTS(None)) for _ in sums]
    with cgutils.for_range(builder, _I64(STRETCH // 4)) as turn:
        quad = builder.add(builder.mul(step, _I64(STRETCH // 4)), turn.index)
        for short, pair in zip(shorts, pairs(quad), strict=True):
            builder.store(builder.add(builder.load(short), _two_products(builder, *pair)), short)
    for total, short in zip(sums, shorts, strict=True):
        low, high = _halves(builder, builder.bitcast(builder.load(short), _WORDS), builder.ashr)
        builder.store(builder.add(builder.load(total), builder.add(low, high)), total)


def _two_products(builder: Any, unsigned: Any, signed: Any) -> Any:
    """The products of bytes, with each two neighbours summed into 16 bits."""
    if "+avx2" in _FEATURES:
        both = (builder.bitcast(side, ir.VectorType(_I8, 32)) for side in (unsigned, signed))
        return call(builder, "llvm.x86.avx2.pmadd.ub.sw", _SHORTS, *both)
    left = _halves(builder, builder.bitcast(unsigned, _SHORTS), builder.lshr)
    right = _halves(builder, builder.bitcast(signed, _SHORTS), builder.ashr)
    return builder.add(*map(builder.mul, left, right))


def _halves(builder: Any, vector: Any, shift_right: Callable) -> tuple[Any, Any]:
    """The low and the high half of each integer."""
    bits = vector.type([vector.type.element.width // 2] * vector.type.count)
    return shift_right(builder.shl(vector, bits), bits), shift_right(vector, bits)
