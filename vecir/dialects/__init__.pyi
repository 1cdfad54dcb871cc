# Made from .._builder.regions import Block as Block
from .._builder.values import Value as Value
from . import affine as affine
from . import arith as arith
from . import bufferization as bufferization
from . import builtin as builtin
from . import cf as cf
from . import func as func
from . import linalg as linalg
from . import llvm as llvm
from . import math as math
from . import memref as memref
from . import scf as scf
from . import tensor as tensor
from . import ub as ub
from . import vecir as vecir
from . import vector as vector
from . import xegpu as xegpu
