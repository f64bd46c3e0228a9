"""The inner steps of `lookup`, as generic LLVM vector code."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from genopath.solvers.lasso.instructions import I8, I16, I32, I64, LANES, intrinsic, pointer, splat
from genopath.solvers.lasso.lanes import Lanes

UNROLL = 8  # entries that are summed in each step

_BYTES, _SHORTS = ir.VectorType(I8, LANES), ir.VectorType(I16, LANES // 2)


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(*args)


@intrinsic
def split(typing: Any, calls: Any, step: Any, entries: Any, at: Any) -> Any:
    """Take up to two whole steps from each lane of bytes, and return what is left.

    Each four lanes' steps are a number in base 3. Four times that goes to `entries.flat[at:]`.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, steps, whole = args[0], _BYTES(None), splat(builder, args[1], LANES)
        for _ in range(2):
            reaches = builder.sext(builder.icmp_unsigned(">=", left, whole), _BYTES)
            left = builder.sub(left, builder.and_(reaches, whole))
            steps = builder.sub(steps, reaches)
        quads, shorts = ir.VectorType(I32, LANES // 4), ir.VectorType(I16, LANES // 4)
        powers = quads([int.from_bytes(bytes([1, 3, 9, 27]))] * quads.count)
        product = builder.mul(builder.bitcast(steps, quads), powers)  # Its top byte is the number.
        numbers = builder.trunc(builder.lshr(product, quads([24] * quads.count)), shorts)
        out = pointer(context, builder, entries, args[2], args[3], shorts)
        builder.store(builder.mul(numbers, shorts([4] * shorts.count)), out, align=1)
        return left

    return calls(calls, types.uint8, entries, types.intp), emit


@intrinsic
def sum_of_entries(typing: Any, table: Any, stride: Any, entries: Any, at: Any, count: Any) -> Any:
    """The sum over i < `count` of row i × `stride` + `entries.flat[at + i]`/4 of a table of bytes.

    `count` is a multiple of UNROLL. Each two rows are first added modulo 256, as unsigned.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, eight = pointer(context, builder, entries, args[2], args[3], I16), _SHORTS([8] * 16)
        # Two lanes share 16 bits. Summing those, and their high halves, needs no shuffle.
        both, high = (cgutils.alloca_once_value(builder, _SHORTS(None)) for _ in range(2))

        def entry(step: Any, offset: int) -> Any:
            i = builder.add(builder.mul(step, I64(UNROLL)), I64(offset))
            start = builder.mul(builder.mul(i, args[1]), I64(LANES))
            words = pointer(context, builder, table, args[0], start, I64)  # x86 scales by 8 freely.
            place = builder.gep(words, [builder.zext(builder.load(builder.gep(first, [i])), I64)])
            return builder.load(builder.bitcast(place, _BYTES.as_pointer()), align=1)

        with cgutils.for_range(builder, builder.udiv(args[4], I64(UNROLL))) as step:
            for offset in range(0, UNROLL, 2):
                two = builder.add(entry(step.index, offset), entry(step.index, offset + 1))
                two = builder.bitcast(two, _SHORTS)
                builder.store(builder.add(builder.load(both), two), both)
                builder.store(builder.add(builder.load(high), builder.lshr(two, eight)), high)
        low = builder.sub(builder.load(both), builder.shl(builder.load(high), eight))
        order = ir.VectorType(I32, LANES)([k // 2 + k % 2 * LANES // 2 for k in range(LANES)])
        total = builder.shuffle_vector(low, builder.load(high), order)
        return builder.uitofp(total, ir.VectorType(ir.FloatType(), LANES))

    return Lanes(types.float32)(table, types.intp, entries, types.intp, types.intp), emit
