"""Sixteen numbers that Numba keeps in vector registers.

LLVM will not hold a convolution's running sums in registers by itself, which costs a factor of five.
It does lower these types to whatever the processor has: AVX-512, AVX2, SSE or NEON.
Arrays must be contiguous, and indices are flat and unchecked.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

LANES = 16


class _Lanes(types.Type):
    def __init__(self, name: str, vector: ir.VectorType) -> None:
        self.vector = vector
        super().__init__(name)


class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


register_model(_Lanes)(_LanesModel)
_FLOATS = _Lanes("FloatLanes", ir.VectorType(ir.FloatType(), LANES))
_SUMS = _Lanes("SumLanes", ir.VectorType(ir.IntType(32), LANES))
_PAIRS = _Lanes("PairLanes", ir.VectorType(ir.IntType(16), 2 * LANES))


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, content: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), content.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _SUMS.vector(None))


def _load(_: Any, array: Any, index: Any) -> Any:
    lanes = {types.float32: _FLOATS, types.int16: _PAIRS}[array.dtype]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args[0], args[1], lanes.vector), align=2)

    return lanes(array, index), emit


def _store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], lanes.vector), align=2)

    return types.void(array, index, lanes), emit


def _add_product(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(_FLOATS.vector, [_FLOATS.vector] * 3)
        fused = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, [args[1], args[2], args[0]])

    return _FLOATS(total, factor, lanes), emit


def _at_least(_: Any, lanes: Any, floor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floors = _spread(builder, args[1])
        return builder.select(builder.fcmp_ordered(">", args[0], floors), args[0], floors)

    return _FLOATS(lanes, floor), emit


def _no_sums(_: Any) -> Any:
    return _SUMS(), lambda *_: _SUMS.vector(None)


def _add_pair(_: Any, sums: Any, array: Any, index: Any, pairs: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pair = builder.load(_address(context, builder, array, args[1], args[2], ir.IntType(32)), align=2)
        repeated = builder.bitcast(_spread(builder, pair), _PAIRS.vector)
        wide = ir.VectorType(ir.IntType(32), 2 * LANES)
        products = builder.mul(builder.sext(repeated, wide), builder.sext(args[3], wide))
        # x86 has one instruction for all of this, and LLVM recognises it in this spelling.
        first, second = (
            builder.shuffle_vector(products, products, _SUMS.vector(list(range(start, 2 * LANES, 2))))
            for start in (0, 1)
        )
        return builder.add(args[0], builder.add(first, second))

    return _SUMS(sums, array, index, pairs), emit


def _scaled(_: Any, sums: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fmul(builder.sitofp(args[0], _FLOATS.vector), _spread(builder, args[1]))

    return _FLOATS(sums, types.float32), emit


load: Any = intrinsic(_load)
"""`load(array, index)`: 16 floats of a float32 array, or 16 pairs of an int16 one."""
store: Any = intrinsic(_store)
"""`store(array, index, floats)`."""
add_product: Any = intrinsic(_add_product)
"""`add_product(a, b, c)`: `a + b * c`, on floats."""
at_least: Any = intrinsic(_at_least)
"""`at_least(floats, floor)`: each lane, or the float32 `floor` if that is greater."""
no_sums: Any = intrinsic(_no_sums)
"""`no_sums()`: 16 int32 zeros."""
add_pair: Any = intrinsic(_add_pair)
"""`add_pair(sums, array, index, pairs)`: adds each pair's dot product with two values of the array."""
scaled: Any = intrinsic(_scaled)
"""`scaled(sums, factor)`: as floats, times one number."""
