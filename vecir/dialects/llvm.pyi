# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def add(lhs: Operand, rhs: Operand, *, overflowFlags: int | None = None, type: str | None = None) -> Value:
    """`lhs + rhs`, wrapping around."""
def alloca(count: Operand, elem_type: str, *, alignment: int | None = None, type: str | None = None) -> Value:
    """The address of room for `count` values of `elem_type`, until the function returns."""
def and_(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The bits that are set in both `lhs` and `rhs`."""
def ashr(lhs: Operand, rhs: Operand, *, isExact: bool | None = None, type: str | None = None) -> Value:
    """`lhs` shifted right by `rhs` bits, keeping its sign."""
def bitcast(in_: Operand, type: str) -> Value:
    """The bits of `in`, as another type of the same size."""
def br(dest: Block, args: Operands = ()) -> None:
    """Jumps to the block `dest`, and passes it `args`."""
call = _functions.call
def call_intrinsic(intrin: str, args: Operands, type: str) -> Value:
    """Calls the LLVM intrinsic named `intrin` with `args`."""
def cond_br(condition: Operand, true_dest: Block, false_dest: Block, true_args: Operands = (), false_args: Operands = (), *, branch_weights: Sequence[int] | None = None) -> None:
    """Jumps to `true_dest` if `condition` holds and else to `false_dest`, each with its arguments."""
def extractelement(vector: Operand, position: Operand, *, type: str | None = None) -> Value:
    """The lane of `vector` at `position`."""
def extractvalue(container: Operand, position: Sequence[int], *, type: str | None = None) -> Value:
    """The member of the struct or array `container` at `position`. Only for `translate --one-to-one`."""
def fadd(lhs: Operand, rhs: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`lhs + rhs`, for floats."""
def fcmp(predicate: str, lhs: Operand, rhs: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """Compares the floats `lhs` and `rhs`; with a NaN, an o `predicate` is false and a u one true."""
def fdiv(lhs: Operand, rhs: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`lhs / rhs`, for floats."""
def fmul(lhs: Operand, rhs: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`lhs * rhs`, for floats."""
def fneg(operand: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`operand` with its sign flipped."""
def fpext(in_: Operand, type: str) -> Value:
    """Converts `in` to a wider float."""
def fptosi(in_: Operand, type: str) -> Value:
    """The float `in`, rounded towards zero, as a signed integer."""
def fptoui(in_: Operand, type: str) -> Value:
    """The float `in`, rounded towards zero, as an unsigned integer."""
def fptrunc(in_: Operand, type: str) -> Value:
    """Rounds `in` to the nearest float of a narrower type."""
def freeze(operand: Operand, *, type: str | None = None) -> Value:
    """`operand`, or some fixed value if it is poison."""
def frem(lhs: Operand, rhs: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The remainder of `lhs / rhs` with the sign of `lhs`, as C's fmod."""
def fsub(lhs: Operand, rhs: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`lhs - rhs`, for floats."""
func = _functions.llvm_func
def getelementptr(base: Operand, indices: Operands, rawConstantIndices: Sequence[int], elem_type: str, type: str, *, noWrapFlags: int | None = None) -> Value:
    """The address that lies `indices` values of `elem_type` past `base`."""
def icmp(predicate: str, lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Compares the integers or pointers `lhs` and `rhs`; in `predicate`, s is signed and u unsigned."""
def insertelement(value: Operand, vector: Operand, position: Operand, *, type: str | None = None) -> Value:
    """`vector` with `value` in the lane at `position`."""
def insertvalue(value: Operand, container: Operand, position: Sequence[int], *, type: str | None = None) -> Value:
    """The struct or array `container` with `value` as its member at `position`. Only for `translate --one-to-one`."""
def intr_abs(a: Operand, is_int_min_poison: bool, *, type: str | None = None) -> Value:
    """The absolute value of the integer `a`."""
def intr_arithmetic_fence(a: Operand, *, type: str | None = None) -> Value:
    """`a`, which fast-math rewrites cannot look through."""
def intr_bitreverse(a: Operand, *, type: str | None = None) -> Value:
    """The bits of `a` in the opposite order."""
def intr_ceil(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`a` rounded up to a whole number."""
def intr_copysign(a: Operand, b: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The magnitude of `a` with the sign of `b`."""
def intr_cos(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The cosine of `a`, in radians."""
def intr_ctlz(a: Operand, is_zero_poison: bool, *, type: str | None = None) -> Value:
    """How many zero bits lie above the highest set bit of `a`."""
def intr_ctpop(a: Operand, *, type: str | None = None) -> Value:
    """How many bits of `a` are set."""
def intr_cttz(a: Operand, is_zero_poison: bool, *, type: str | None = None) -> Value:
    """How many zero bits lie below the lowest set bit of `a`."""
def intr_exp(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """e to the power `a`."""
def intr_exp2(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """2 to the power `a`."""
def intr_fabs(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The absolute value of the float `a`."""
def intr_floor(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`a` rounded down to a whole number."""
def intr_fma(a: Operand, b: Operand, c: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`a * b + c`, rounded once."""
def intr_fmuladd(a: Operand, b: Operand, c: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`a * b + c`, rounded once or twice, whichever is faster."""
def intr_fshl(a: Operand, b: Operand, c: Operand, *, type: str | None = None) -> Value:
    """The high half of `a` and `b` joined, after a left shift by `c` modulo their width."""
def intr_fshr(a: Operand, b: Operand, c: Operand, *, type: str | None = None) -> Value:
    """The low half of `a` and `b` joined, after a right shift by `c` modulo their width."""
def intr_log(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The natural logarithm of `a`."""
def intr_log10(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The logarithm of `a` to base 10."""
def intr_log2(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The logarithm of `a` to base 2."""
def intr_masked_compressstore(value: Operand, address: Operand, mask: Operand) -> None:
    """Writes the lanes of `value` where `mask` is on next to each other, from `address` on."""
def intr_masked_expandload(address: Operand, mask: Operand, pass_thru: Operand, *, type: str | None = None) -> Value:
    """Spreads consecutive elements from `address` over the lanes where `mask` is on; the rest come from `pass_thru`."""
def intr_masked_gather(address: Operand, mask: Operand, pass_thru: Operand, alignment: int, *, type: str | None = None) -> Value:
    """Reads each lane from its own `address` where `mask` is on, and takes the rest from `pass_thru`."""
def intr_masked_load(address: Operand, mask: Operand, pass_thru: Operand, alignment: int, *, type: str | None = None) -> Value:
    """Reads consecutive lanes from `address` where `mask` is on, and takes the rest from `pass_thru`."""
def intr_masked_scatter(value: Operand, address: Operand, mask: Operand, alignment: int) -> None:
    """Writes each lane of `value` where `mask` is on to its own `address`."""
def intr_masked_store(value: Operand, address: Operand, mask: Operand, alignment: int) -> None:
    """Writes the lanes of `value` where `mask` is on to their places from `address` on."""
def intr_maximum(a: Operand, b: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The greater of `a` and `b`; NaN if one is. Only for `translate --one-to-one`."""
def intr_maxnum(a: Operand, b: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The greater of `a` and `b`; if one is NaN, the other."""
def intr_memcpy(target: Operand, source: Operand, count: Operand, isVolatile: bool) -> None:
    """Copies `count` bytes from `source` to `target`. Only for `translate --one-to-one`."""
def intr_minimum(a: Operand, b: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The lesser of `a` and `b`; NaN if one is. Only for `translate --one-to-one`."""
def intr_minnum(a: Operand, b: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The lesser of `a` and `b`; if one is NaN, the other."""
def intr_pow(a: Operand, b: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`a` to the power `b`."""
def intr_prefetch(address: Operand, rw: int, hint: int, cache: int) -> None:
    """Asks for the cache line of `address`, to read or, if `rw` is 1, to write."""
def intr_rint(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`a` rounded to a whole number, with halves to the even one."""
def intr_round(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`a` rounded to a whole number, with halves away from zero."""
def intr_roundeven(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The whole number nearest to `a`; a tie goes to the even one. Only for `translate --one-to-one`."""
def intr_sadd_sat(a: Operand, b: Operand, *, type: str | None = None) -> Value:
    """Signed `a + b`, held within its type's range."""
def intr_sin(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The sine of `a`, in radians."""
def intr_smax(a: Operand, b: Operand, *, type: str | None = None) -> Value:
    """The greater of `a` and `b`, as signed integers."""
def intr_smin(a: Operand, b: Operand, *, type: str | None = None) -> Value:
    """The lesser of `a` and `b`, as signed integers."""
def intr_sqrt(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The square root of `a`."""
def intr_ssub_sat(a: Operand, b: Operand, *, type: str | None = None) -> Value:
    """Signed `a - b`, held within its type's range."""
def intr_stackrestore(top: Operand) -> None:
    """Frees what was put on the stack since `top` was saved. Only for `translate --one-to-one`."""
def intr_stacksave(*, type: str | None = None) -> Value:
    """The top of the stack. Only for `translate --one-to-one`."""
def intr_tanh(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The hyperbolic tangent of `a`. Only for `translate --one-to-one`."""
def intr_trunc(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`a` rounded towards zero to a whole number."""
def intr_uadd_sat(a: Operand, b: Operand, *, type: str | None = None) -> Value:
    """Unsigned `a + b`, held within its type's range."""
def intr_umax(a: Operand, b: Operand, *, type: str | None = None) -> Value:
    """The greater of `a` and `b`, as unsigned integers."""
def intr_umin(a: Operand, b: Operand, *, type: str | None = None) -> Value:
    """The lesser of `a` and `b`, as unsigned integers."""
def intr_usub_sat(a: Operand, b: Operand, *, type: str | None = None) -> Value:
    """Unsigned `a - b`, or 0 if `b` is greater."""
def intr_vector_reduce_add(a: Operand, *, type: str | None = None) -> Value:
    """The sum of the lanes of `a`."""
def intr_vector_reduce_and(a: Operand, *, type: str | None = None) -> Value:
    """The bits that are set in every lane of `a`."""
def intr_vector_reduce_fadd(start: Operand, a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`start` plus the lanes of `a`, in order. Only for `translate --one-to-one`."""
def intr_vector_reduce_fmax(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The greatest lane of `a` that is not NaN. Only for `translate --one-to-one`."""
def intr_vector_reduce_fmaximum(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The greatest lane of `a`; NaN if one is. Only for `translate --one-to-one`."""
def intr_vector_reduce_fmin(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The least lane of `a` that is not NaN. Only for `translate --one-to-one`."""
def intr_vector_reduce_fminimum(a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """The least lane of `a`; NaN if one is. Only for `translate --one-to-one`."""
def intr_vector_reduce_fmul(start: Operand, a: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`start` times the lanes of `a`, in order. Only for `translate --one-to-one`."""
def intr_vector_reduce_mul(a: Operand, *, type: str | None = None) -> Value:
    """The product of the lanes of `a`."""
def intr_vector_reduce_or(a: Operand, *, type: str | None = None) -> Value:
    """The bits that are set in any lane of `a`."""
def intr_vector_reduce_smax(a: Operand, *, type: str | None = None) -> Value:
    """The greatest lane of `a`, as signed integers."""
def intr_vector_reduce_smin(a: Operand, *, type: str | None = None) -> Value:
    """The least lane of `a`, as signed integers."""
def intr_vector_reduce_umax(a: Operand, *, type: str | None = None) -> Value:
    """The greatest lane of `a`, as unsigned integers."""
def intr_vector_reduce_umin(a: Operand, *, type: str | None = None) -> Value:
    """The least lane of `a`, as unsigned integers."""
def intr_vector_reduce_xor(a: Operand, *, type: str | None = None) -> Value:
    """The bits that are set in an odd number of the lanes of `a`."""
def inttoptr(in_: Operand, type: str) -> Value:
    """A pointer to the address `in`."""
def load(address: Operand, type: str, *, volatile_: bool | None = None, alignment: int | None = None) -> Value:
    """Reads a value from `address`."""
def lshr(lhs: Operand, rhs: Operand, *, isExact: bool | None = None, type: str | None = None) -> Value:
    """`lhs` shifted right by `rhs` bits, filling with zeros."""
def mlir_addressof(global_name: str, *, type: str | None = None) -> Value:
    """The address of the global or function `global_name`."""
mlir_constant = _structured.llvm_constant
def mlir_global(sym_name: str, global_type: str, linkage: str, initializer: Callable[..., Any], *, constant: bool | None = None, unnamed_addr: int | None = None, value: Any = None, alignment: int | None = None) -> None:
    """Defines the global `sym_name`, which starts as `value`."""
def mlir_poison(type: str) -> Value:
    """A value that must not be relied on."""
def mlir_undef(type: str) -> Value:
    """Any value of its type."""
def mlir_zero(type: str) -> Value:
    """The value whose bits are all zero."""
def mul(lhs: Operand, rhs: Operand, *, overflowFlags: int | None = None, type: str | None = None) -> Value:
    """`lhs * rhs`, wrapping around."""
def or_(lhs: Operand, rhs: Operand, *, isDisjoint: bool | None = None, type: str | None = None) -> Value:
    """The bits that are set in `lhs` or in `rhs`."""
def ptrtoint(in_: Operand, type: str) -> Value:
    """The address in the pointer `in`, as an integer."""
def return_(value: Operand | None = None) -> None:
    """Leaves the function, with `value` as its result."""
def sdiv(lhs: Operand, rhs: Operand, *, isExact: bool | None = None, type: str | None = None) -> Value:
    """Signed `lhs / rhs`, rounded towards zero."""
def select(condition: Operand, true_value: Operand, false_value: Operand, *, fastmathFlags: str | None = None, type: str | None = None) -> Value:
    """`true_value` where `condition` holds, and `false_value` elsewhere."""
def sext(in_: Operand, type: str) -> Value:
    """Widens the integer `in`, keeping its sign."""
def shl(lhs: Operand, rhs: Operand, *, overflowFlags: int | None = None, type: str | None = None) -> Value:
    """`lhs` shifted left by `rhs` bits."""
def shufflevector(v1: Operand, v2: Operand, mask: Sequence[int], *, type: str | None = None) -> Value:
    """The lanes that `mask` picks, counting through `v1` and then `v2`."""
def sitofp(in_: Operand, type: str) -> Value:
    """The float nearest to the signed integer `in`."""
def srem(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The remainder of signed `lhs / rhs`, with the sign of `lhs`."""
def store(value: Operand, address: Operand, *, volatile_: bool | None = None, alignment: int | None = None) -> None:
    """Writes `value` to `address`."""
def sub(lhs: Operand, rhs: Operand, *, overflowFlags: int | None = None, type: str | None = None) -> Value:
    """`lhs - rhs`, wrapping around."""
def trunc(in_: Operand, type: str, *, overflowFlags: int | None = None) -> Value:
    """The low bits of the integer `in`."""
def udiv(lhs: Operand, rhs: Operand, *, isExact: bool | None = None, type: str | None = None) -> Value:
    """Unsigned `lhs / rhs`, rounded down."""
def uitofp(in_: Operand, type: str, *, nonNeg: bool | None = None) -> Value:
    """The float nearest to the unsigned integer `in`."""
def unreachable() -> None:
    """Ends a block that never runs."""
def urem(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The remainder of unsigned `lhs / rhs`."""
def xor(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The bits in which `lhs` and `rhs` differ."""
def zext(in_: Operand, type: str, *, nonNeg: bool | None = None) -> Value:
    """Widens the integer `in`, filling with zeros."""
