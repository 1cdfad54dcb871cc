# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def abs(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The absolute value of each float."""
def add(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The sum of two inputs, element by element."""
def batch_matmul(inputs: Operands = (), outputs: Operands = (), *, indexing_maps: Sequence[Any] | None = None, cast: str | None = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output a matrix product of the inputs for each index of the first dimension."""
def batch_matvec(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the product of a matrix and a vector, for each index of the first dimension."""
def batch_reduce_matmul(inputs: Operands = (), outputs: Operands = (), *, indexing_maps: Sequence[Any] | None = None, cast: str | None = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the sum of the inputs' matrix products over their first dimension."""
def batch_vecmat(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the product of a vector and a matrix, for each index of the first dimension."""
def broadcast(inputs: Operand, outputs: Operand, dimensions: Sequence[int], *, type: Sequence[str] | None = None) -> Any:
    """Repeats the input along `dimensions` of the output."""
def ceil(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Each element rounded up."""
def contract(inputs: Operands, outputs: Operands, indexing_maps: Sequence[Any], *, cast: str | None = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output products of the inputs, summed over the loops that its entry in `indexing_maps` lacks."""
def conv_1d(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the correlation of a 1-D image with a filter."""
def conv_1d_ncw_fcw(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nfw) the correlation of an image (ncw) with filters (fcw)."""
def conv_1d_nwc_wcf(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nwf) the correlation of an image (nwc) with filters (wcf)."""
def conv_2d(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the correlation of a 2-D image with a filter."""
def conv_2d_nchw_fchw(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nfhw) the correlation of an image (nchw) with filters (fchw)."""
def conv_2d_nchw_fchw_q(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nfhw) the correlation of an image (nchw) with filters (fchw), less their zero points."""
def conv_2d_ngchw_fgchw(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ngfhw) the correlation of an image (ngchw) with filters (fgchw)."""
def conv_2d_ngchw_gfchw(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ngfhw) the correlation of an image (ngchw) with filters (gfchw)."""
def conv_2d_ngchw_gfchw_q(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ngfhw) the correlation of an image (ngchw) with filters (gfchw), less their zero points."""
def conv_2d_nhwc_fhwc(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwf) the correlation of an image (nhwc) with filters (fhwc)."""
def conv_2d_nhwc_fhwc_q(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwf) the correlation of an image (nhwc) with filters (fhwc), less their zero points."""
def conv_2d_nhwc_hwcf(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwf) the correlation of an image (nhwc) with filters (hwcf)."""
def conv_2d_nhwc_hwcf_q(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwf) the correlation of an image (nhwc) with filters (hwcf), less their zero points."""
def conv_2d_nhwgc_gfhwc(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwgf) the correlation of an image (nhwgc) with filters (gfhwc)."""
def conv_2d_nhwgc_gfhwc_q(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwgf) the correlation of an image (nhwgc) with filters (gfhwc), less their zero points."""
def conv_3d(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the correlation of a 3-D image with a filter."""
def conv_3d_ncdhw_fcdhw(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nfdhw) the correlation of an image (ncdhw) with filters (fcdhw)."""
def conv_3d_ndhwc_dhwcf(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ndhwf) the correlation of an image (ndhwc) with filters (dhwcf)."""
def conv_3d_ndhwc_dhwcf_q(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ndhwf) the correlation of an image (ndhwc) with filters (dhwcf), less their zero points."""
def copy(inputs: Operands = (), outputs: Operands = (), *, cast: str | None = None, type: Sequence[str] | None = None) -> Any:
    """Copies the input to the output, converting its elements."""
def depthwise_conv_1d_ncw_cw(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ncw) the correlation of each channel of an image (ncw) with its own filter (cw)."""
def depthwise_conv_1d_nwc_wc(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nwc) the correlation of each channel of an image (nwc) with its own filter (wc)."""
def depthwise_conv_1d_nwc_wcm(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nwcm) the correlation of each channel of an image (nwc) with its own filter (wcm)."""
def depthwise_conv_2d_nchw_chw(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nchw) the correlation of each channel of an image (nchw) with its own filter (chw)."""
def depthwise_conv_2d_nhwc_hwc(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwc) the correlation of each channel of an image (nhwc) with its own filter (hwc)."""
def depthwise_conv_2d_nhwc_hwc_q(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwc) the correlation of each channel of an image (nhwc) with its own filter (hwc), less their zero points."""
def depthwise_conv_2d_nhwc_hwcm(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwcm) the correlation of each channel of an image (nhwc) with its own filter (hwcm)."""
def depthwise_conv_2d_nhwc_hwcm_q(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (nhwcm) the correlation of each channel of an image (nhwc) with its own filter (hwcm), less their zero points."""
def depthwise_conv_3d_ncdhw_cdhw(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ncdhw) the correlation of each channel of an image (ncdhw) with its own filter (cdhw)."""
def depthwise_conv_3d_ndhwc_dhwc(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ndhwc) the correlation of each channel of an image (ndhwc) with its own filter (dhwc)."""
def depthwise_conv_3d_ndhwc_dhwcm(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output (ndhwcm) the correlation of each channel of an image (ndhwc) with its own filter (dhwcm)."""
def div(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The first input over the second, element by element; integers are signed."""
def div_unsigned(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The first input over the second, element by element, as unsigned integers."""
def dot(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the dot product of two vectors."""
def elementwise(inputs: Operands, outputs: Operands, kind: str, *, indexing_maps: Sequence[Any] | None = None, type: Sequence[str] | None = None) -> Any:
    """The function `kind` of the inputs, element by element; `indexing_maps` may transpose or broadcast them."""
def erf(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The error function of each element."""
def exp(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """e to the power of each element."""
def fill(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Sets every element of the output to the scalar input."""
def floor(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Each element rounded down."""
def generic(inputs: Operands, outputs: Operands, indexing_maps: Sequence[Any], iterator_types: Sequence[Any], body: Callable[..., Any], *, doc: str | None = None, library_call: str | None = None, type: Sequence[str] | None = None) -> Any:
    """A loop nest whose body turns elements of `inputs` and `outputs`, chosen by `indexing_maps`, into new elements of `outputs`."""
def index(dim: int, *, type: str | None = None) -> Value:
    """The counter of loop `dim` of the linalg op around it."""
def log(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The natural logarithm of each element."""
def map(inputs: Operands, outputs: Operand, body: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """Sets each element of the output to what the body makes of the same element of each operand."""
def matmul(inputs: Operands = (), outputs: Operands = (), *, indexing_maps: Sequence[Any] | None = None, cast: str | None = None, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the matrix product of the inputs; `indexing_maps` may transpose or broadcast them."""
def matvec(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the product of a matrix and a vector."""
def max(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The greater of two inputs, element by element; integers are signed."""
def min(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The lesser of two inputs, element by element; integers are signed."""
def mul(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The product of two inputs, element by element."""
def negf(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Each float with its sign flipped."""
def pooling_nchw_max(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The maximum of the output and each window of an image (nchw); the second input has the window's shape."""
def pooling_nchw_sum(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The sum of the output and each window of an image (nchw); the second input has the window's shape."""
def pooling_ncw_max(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The maximum of the output and each window of an image (ncw); the second input has the window's shape."""
def pooling_ncw_sum(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The sum of the output and each window of an image (ncw); the second input has the window's shape."""
def pooling_ndhwc_max(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The maximum of the output and each window of an image (ndhwc); the second input has the window's shape."""
def pooling_ndhwc_min(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The minimum of the output and each window of an image (ndhwc); the second input has the window's shape."""
def pooling_ndhwc_sum(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The sum of the output and each window of an image (ndhwc); the second input has the window's shape."""
def pooling_nhwc_max(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The maximum of the output and each window of an image (nhwc); the second input has the window's shape."""
def pooling_nhwc_max_unsigned(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The unsigned maximum of the output and each window of an image (nhwc); the second input has the window's shape."""
def pooling_nhwc_min(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The minimum of the output and each window of an image (nhwc); the second input has the window's shape."""
def pooling_nhwc_min_unsigned(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The unsigned minimum of the output and each window of an image (nhwc); the second input has the window's shape."""
def pooling_nhwc_sum(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The sum of the output and each window of an image (nhwc); the second input has the window's shape."""
def pooling_nwc_max(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The maximum of the output and each window of an image (nwc); the second input has the window's shape."""
def pooling_nwc_max_unsigned(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The unsigned maximum of the output and each window of an image (nwc); the second input has the window's shape."""
def pooling_nwc_min(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The minimum of the output and each window of an image (nwc); the second input has the window's shape."""
def pooling_nwc_min_unsigned(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The unsigned minimum of the output and each window of an image (nwc); the second input has the window's shape."""
def pooling_nwc_sum(inputs: Operands = (), outputs: Operands = (), *, strides: Any = None, dilations: Any = None, type: Sequence[str] | None = None) -> Any:
    """The sum of the output and each window of an image (nwc); the second input has the window's shape."""
def powf(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The first input to the power of the second, element by element."""
def quantized_batch_matmul(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output a batch of matrix products of two inputs, less the zero points that the last two give."""
def quantized_matmul(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the matrix product of two inputs, less the zero points that the last two give."""
def reciprocal(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """1 over each element."""
def reduce(inputs: Operands, outputs: Operands, dimensions: Sequence[int], body: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """Combines the elements of `inputs` along `dimensions` with those of `outputs`, by the body."""
def round(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Each element rounded, with halves away from zero."""
def rsqrt(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """1 over the square root of each element."""
def select(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The second input where the first holds, and the third elsewhere."""
def softmax(dimension: int, input: Operand, output: Operand, *, type: str | None = None) -> Any:
    """Sets `output` to the exponentials of `input`, scaled to add up to 1 along `dimension`."""
def sqrt(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The square root of each element."""
def square(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The square of each element."""
def sub(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The first input less the second, element by element."""
def tanh(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """The hyperbolic tangent of each element."""
def transpose(inputs: Operand, outputs: Operand, permutation: Sequence[int], *, type: Sequence[str] | None = None) -> Any:
    """Copies the input to the output, whose dimension i is dimension `permutation[i]` of the input."""
def vecmat(inputs: Operands = (), outputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Adds to the output the product of a vector and a matrix."""
def yield_(values: Operands = ()) -> None:
    """Ends the body of a linalg op, with one new element for each output."""
