"""Processor instructions that Numba does not offer, written as LLVM code.

This is the only module that names a processor's instructions. It multiplies bytes with VNNI where
there is one, else with the 16-bit sums of AVX2 or AVX-512, else with generic instructions.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen

_CHOSEN = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = (codegen.get_host_cpu_features() if _CHOSEN is None else _CHOSEN).split(",")

VNNI = "+avx512vnni" in _FEATURES or "+avxvnni" in _FEATURES
LANES = 32  # vectors in a deck
REGISTER = 16 if "+avx512bw" in _FEATURES else 8  # lanes of 32 bits in a register
ROWS = 8  # rows that are multiplied at once
STRETCH = 4 if VNNI else 32  # samples in each step of a product
WINDOW = 64 if "+avx512vbmi" in _FEATURES else 16  # bytes that one instruction can shuffle

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
_WORDS = ir.VectorType(I32, REGISTER)
_SHORTS = ir.VectorType(I16, 2 * _WORDS.count)
_ONES = _SHORTS([1] * _SHORTS.count)

# Numba supplies an intrinsic's first argument, which its own annotations do not say.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def call(builder: Any, name: str, result: ir.Type, *args: Any) -> Any:
    """Emit a call to a function of LLVM or of the C library."""
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def splat(builder: Any, value: Any, count: int) -> Any:
    """Emit a vector of `count` copies of `value`."""
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, I32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(I32, count)(None))


def pointer(context: Any, builder: Any, kind: Any, array: Any, item: Any, to: ir.Type) -> Any:
    """The address of `array.flat[item]`, as a pointer to the type `to`."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [item]), to.as_pointer())


def _length(context: Any, builder: Any, kind: Any, array: Any, axis: int) -> Any:
    """Emit `array.shape[axis]`."""
    return builder.extract_value(context.make_array(kind)(context, builder, array).shape, axis)


@intrinsic
def prefetch(typing: Any, array: Any, item: Any) -> Any:
    """Start moving `array.flat[item]` into the cache. `item` may be out of bounds."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = pointer(context, builder, array, args[0], args[1], I8)
        read, keep, is_data = I32(0), I32(3), I32(1)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep, is_data)

    return types.void(array, types.intp), emit


@intrinsic
def shuffle(typing: Any, source: Any, at: Any, orders: Any, row: Any, out: Any, to: Any) -> Any:
    """Set WINDOW bytes from `out.flat[to]` on to `source.flat[at + orders[row]]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        window = ir.VectorType(I8, WINDOW)
        values = builder.load(pointer(context, builder, source, args[0], args[1], window), align=1)
        first = builder.mul(args[3], I64(WINDOW))
        order = builder.load(pointer(context, builder, orders, args[2], first, window), align=1)
        result = window(ir.Undefined)
        for place in map(I32, range(WINDOW)):  # LLVM turns this into one instruction.
            value = builder.extract_element(values, builder.extract_element(order, place))
            result = builder.insert_element(result, value, place)
        builder.store(result, pointer(context, builder, out, args[4], args[5], window), align=1)

    return types.void(source, types.intp, orders, types.intp, out, types.intp), emit


@intrinsic
def sum_and_squares(typing: Any, codes: Any, at: Any, count: Any) -> Any:
    """Of `count` bytes from `codes.flat[at]` on: a multiple of 64, and at most 2¹⁵."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = pointer(context, builder, codes, args[0], args[1], _SHORTS)
        total, squares = (cgutils.alloca_once_value(builder, _WORDS(None)) for _ in range(2))
        with cgutils.for_range(builder, builder.udiv(args[2], I64(4 * REGISTER))) as step:
            loaded = builder.load(builder.gep(first, [step.index]), align=1)
            low, high = _halves(builder, loaded, builder.lshr)
            terms = (
                (total, builder.add(low, high), _ONES),
                (squares, low, low),
                (squares, high, high),
            )
            for sums, *pair in terms:
                builder.store(builder.add(builder.load(sums), _two_sums(builder, *pair)), sums)
        name = f"llvm.vector.reduce.add.v{REGISTER}i32"
        results = [call(builder, name, I32, builder.load(sums)) for sums in (total, squares)]
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(types.int32, 2)(codes, types.intp, types.intp), emit


def _multiplier(registers: int) -> Callable[..., None]:
    """Set `totals` to ROWS rows from `codes.flat[at]` on, times some lanes of a deck.

    The lanes fill `registers`, from `lane` on. `codes` is uint8, and `totals` int32, ROWS by LANES.
    `deck` is int32, groups of four samples by LANES, each item being four int8. Its number of
    samples is a multiple of STRETCH.
    """
    together = min(ROWS, REGISTER // registers)  # rows whose sums take half of all registers

    @intrinsic
    def multiply(typing: Any, codes: Any, at: Any, deck: Any, lane: Any, totals: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            width = _length(context, builder, codes, args[0], 1)
            quads = _length(context, builder, deck, args[2], 0)

            def lanes(kind: Any, array: Any, row: Any) -> list[Any]:
                item = builder.add(builder.mul(row, I64(LANES)), args[3])
                first = pointer(context, builder, kind, array, item, _WORDS)
                return [builder.gep(first, [I64(r)]) for r in range(registers)]

            def pairs(rows: list[Any], quad: Any) -> list[tuple[Any, Any]]:
                """Four samples of each row, beside those of each register's worth of lanes."""
                right = [builder.load(place, align=1) for place in lanes(deck, args[2], quad)]
                starts = (builder.add(args[1], builder.mul(row, width)) for row in rows)
                places = (pointer(context, builder, codes, args[0], at, I32) for at in starts)
                left = (builder.load(builder.gep(place, [quad]), align=1) for place in places)
                return [(a, b) for a in (splat(builder, a, REGISTER) for a in left) for b in right]

            steps = builder.udiv(quads, I64(STRETCH // 4))
            for first in range(0, ROWS, together):
                rows = [I64(first + r) for r in range(together)]
                outs = [out for row in rows for out in lanes(totals, args[4], row)]
                sums = [cgutils.alloca_once_value(builder, _WORDS(None)) for _ in outs]
                with cgutils.for_range(builder, steps) as step:
                    add = _step_in_32_bits if VNNI else _step_in_16_bits
                    add(builder, partial(pairs, rows), step.index, sums)
                for total, out in zip(sums, outs, strict=True):
                    builder.store(builder.load(total), out, align=1)

        return types.void(codes, types.intp, deck, types.intp, totals), emit

    return multiply


multiply_one_register, multiply_two_registers = _multiplier(1), _multiplier(2)


def _step_in_32_bits(builder: Any, pairs: Callable, step: Any, sums: list) -> None:
    for total, pair in zip(sums, pairs(step), strict=True):
        name = f"llvm.x86.avx512.vpdpbusd.{32 * REGISTER}"
        builder.store(call(builder, name, _WORDS, builder.load(total), *pair), total)


def _step_in_16_bits(builder: Any, pairs: Callable, step: Any, sums: list) -> None:
    """Each 16-bit sum takes the first two, or the last two, of every four samples of the step."""
    first = builder.mul(step, I64(STRETCH // 4))
    shorts = [_two_products(builder, *pair) for pair in pairs(first)]
    for turn in range(1, STRETCH // 4):
        products = (_two_products(builder, *pair) for pair in pairs(builder.add(first, I64(turn))))
        shorts = [
            _pinned(builder, builder.add(a, b)) for a, b in zip(shorts, products, strict=True)
        ]
    for total, short in zip(sums, shorts, strict=True):
        builder.store(builder.add(builder.load(total), _two_sums(builder, short, _ONES)), total)


def _pinned(builder: Any, vector: Any) -> Any:
    """`vector`, computed here. LLVM would put off the additions, and run out of registers."""
    if "+avx2" not in _FEATURES:
        return vector
    kind = ir.FunctionType(vector.type, [vector.type])
    return builder.asm(kind, "", "=v,0", [vector], side_effect=True)


def _two_products(builder: Any, unsigned: Any, signed: Any) -> Any:
    """The products of bytes, with each two neighbours summed into 16 bits."""
    if "+avx2" in _FEATURES:
        both = (builder.bitcast(v, ir.VectorType(I8, 4 * REGISTER)) for v in (unsigned, signed))
        name = "avx512.pmaddubs.w.512" if REGISTER == 16 else "avx2.pmadd.ub.sw"
        return call(builder, f"llvm.x86.{name}", _SHORTS, *both)
    left = _halves(builder, builder.bitcast(unsigned, _SHORTS), builder.lshr)
    right = _halves(builder, builder.bitcast(signed, _SHORTS), builder.ashr)
    return builder.add(*map(builder.mul, left, right))


def _two_sums(builder: Any, left: Any, right: Any) -> Any:
    """The products of 16-bit integers, with each two neighbours summed into 32 bits."""
    if "+avx2" in _FEATURES:
        name = "avx512.pmaddw.d.512" if REGISTER == 16 else "avx2.pmadd.wd"
        return call(builder, f"llvm.x86.{name}", _WORDS, left, right)
    sides = (_halves(builder, builder.bitcast(v, _WORDS), builder.ashr) for v in (left, right))
    return builder.add(*map(builder.mul, *sides))


def _halves(builder: Any, vector: Any, shift_right: Callable) -> tuple[Any, Any]:
    """The low and the high half of each integer."""
    bits = vector.type([vector.type.element.width // 2] * vector.type.count)
    return shift_right(builder.shl(vector, bits), bits), shift_right(vector, bits)
