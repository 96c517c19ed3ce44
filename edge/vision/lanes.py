"""Sixteen floats that Numba keeps in vector registers.

LLVM will not hold a convolution's running sums in registers by itself, which costs a factor of five.
It does lower this type to whatever the processor has: AVX-512, AVX2, SSE or NEON.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


register_model(_LanesType)(_LanesModel)
_LANES = _LanesType()


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4)

    return _LANES(array, index), emit


def _store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.void(array, index, lanes), emit


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _add_product(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, [_spread(builder, args[1]), args[2], args[0]])

    return _LANES(total, factor, lanes), emit


def _at_least(_: Any, lanes: Any, floor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floors = _spread(builder, args[1])
        return builder.select(builder.fcmp_ordered(">", args[0], floors), args[0], floors)

    return _LANES(lanes, floor), emit


load: Any = intrinsic(_load)
"""`load(array, index)`: the 16 values from a flat index of a contiguous float32 array."""
store: Any = intrinsic(_store)
"""`store(array, index, lanes)`."""
add_product: Any = intrinsic(_add_product)
"""`add_product(total, factor, lanes)`: `total + factor * lanes`, for a float32 factor or lanes of them."""
at_least: Any = intrinsic(_at_least)
"""`at_least(lanes, floor)`: each lane, or the float32 `floor` if that is greater."""
