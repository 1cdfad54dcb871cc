"""`vecir.jit`, and the kernels that it makes."""

from __future__ import annotations

import copy
import dataclasses
import functools
import inspect
import operator
import os
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Generic, TypedDict, overload

from .. import _core, _options
from .._errors import Error, PerformanceWarning
from .._frontend.arguments import label
from .._frontend.definition import Definition, Options
from .._frontend.translate import Translated, translate
from .._inspection.stages import Inspection, inspect_job
from .._modules.passes import Passes, as_passes, steps_of
from .._portable import Portable
from .loops import MOST_LANES
from .signatures import numba_classes, parse_signatures, parse_type

if TYPE_CHECKING:
    # With defaults, so that a bare `Kernel` is a complete annotation.
    from typing_extensions import ParamSpec, TypeVar, Unpack

    from .._experiments.comparison import Comparison

    Parameters = ParamSpec("Parameters", default=...)
    Result = TypeVar("Result", covariant=True, default=Any)
else:
    from typing import ParamSpec, TypeVar

    Parameters = ParamSpec("Parameters")
    Result = TypeVar("Result", covariant=True)

# Warnings to give: a category, a file, a line and a text.
Notices = list[tuple[type[Warning], str, int, str]]

# These tell Numba how to compile, and change no result here.
IDLE_OPTIONS = frozenset(
    "nopython nogil parallel inline forceinline error_model debug looplift target no_rewrites "
    "no_cpython_wrapper no_cfunc_wrapper pipeline_class _nrt _dbg_optnone".split()
)


def _binder(definition: Definition) -> Callable[..., tuple[Any, ...]]:
    """A function with the same parameters that returns them, so that Python binds them."""
    function, parameters = definition.function, definition.signature.parameters.values()
    bare = inspect.Signature([part.replace(default=part.empty) for part in parameters])
    # The text holds nothing but identifiers from a code object.
    bare_function: FunctionType = eval(
        f"lambda {str(bare)[1:-1]}: ({''.join(f'{name}, ' for name in bare.parameters)})", {}
    )
    bare_function.__qualname__ = function.__qualname__

    def bind(*args: Any, **keywords: Any) -> tuple[Any, ...]:
        # They may have been changed since the last call.
        bare_function.__defaults__ = function.__defaults__
        bare_function.__kwdefaults__ = function.__kwdefaults__
        bound: tuple[Any, ...] = bare_function(*args, **keywords)
        return bound

    return bind


@functools.lru_cache(_options.MOST_SHARED)
def _shared_slot(
    ir: str, gather: int, cpu: str | None, steps: tuple[str, ...]
) -> list[_core.Function]:
    """Where kernels that were unpickled leave their code, since each task may bring a new copy."""
    return []


class Kernel(Portable, _core.Dispatcher, Generic[Parameters, Result]):
    """A function that is compiled on its first call with each mix of dtypes, ranks and layouts."""

    __module__ = "vecir"

    py_func: Callable[Parameters, Result]
    """The plain function."""

    __name__: str
    __qualname__: str
    _shares_code = False
    _width: int | None = None

    def __init__(self, definition: Definition, options: dict[str, Any]) -> None:
        """`options` are those of `jit`, checked, but for `source`."""
        function, parameters = definition.function, definition.signature.parameters.values()
        if any(part.kind is part.VAR_KEYWORD for part in parameters):
            raise TypeError(
                f"{function.__name__} takes **keywords, which a kernel cannot; name each"
            )
        for signature in definition.options.signatures:
            if len(signature.arguments) != len(parameters):
                raise TypeError(
                    f"the signature {signature} does not fit the {len(parameters)} parameters of "
                    f"{function.__name__}"
                )
        functools.update_wrapper(self, function)
        self.py_func = function
        self._definition = definition
        self._options = options
        self._parameters = [part.name for part in parameters]
        self._labels = tuple(map(label, self._parameters))
        self._bind = _binder(definition)
        self._specializations: list[_core.Specialization] = []
        is_plain = all(part.kind <= part.POSITIONAL_OR_KEYWORD for part in parameters)
        super().__init__(
            self._labels, self._bind, len(parameters) if is_plain else -1, self._specializations
        )

    if TYPE_CHECKING:

        def __call__(self, *args: Parameters.args, **keywords: Parameters.kwargs) -> Result: ...

    def __repr__(self) -> str:
        return f"<vecir.Kernel {self.py_func.__qualname__}>"

    def _repr_html_(self) -> str | None:
        from .._notebook import views

        return views.kernel(self)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def inspect(self, *args: Any, cpu: str | None = None, **keywords: Any) -> Inspection:
        """Every stage of compiling for these arguments, on this CPU or a named one."""
        return self._inspect(self._key_of(self._bind(*args, **keywords)), cpu)

    def with_options(self, **options: Any) -> Kernel[Parameters, Result]:
        """A new kernel, with these of `jit`'s options changed.

        `width` sets that of every `lanes` loop, and None leaves it to the source again.
        """
        width = options.pop("width", self._width)
        if width is not None and not 1 <= operator.index(width) <= MOST_LANES:
            raise ValueError(f"width must be from 1 to {MOST_LANES}, not {width}")
        changed = decorator(**self._options | _public(options))(self.py_func)
        changed._width = width and operator.index(width)
        if options.get("source") is None:
            # The file may have been edited since this kernel read it.
            definition = copy.copy(self._definition)
            definition.options, changed._definition = changed._definition.options, definition
        return changed

    def tune(self, *args: Any, rtol: float | None = None, atol: float | None = None) -> Comparison:
        """`vecir.compare` of this kernel, and of the other widths and lowerings it could have."""
        from .._experiments.comparison import compare
        from .._experiments.tuning import variants_of

        return compare(variants_of(self, args), *args, rtol=rtol, atol=atol)

    def _key_of(self, bound: tuple[Any, ...]) -> _core.Key:
        return _core.Key(bound, self._labels)

    def _job(self, translated: Translated, cpu: str | None = None) -> _options.Job:
        options = self._options
        return _options.Job(
            translated.module,
            inserts_checks=False,
            gather=_options.gather_choice(options["gather"]),
            cpu=cpu or _options.running_cpu,
            uses_cache=options["cache"],
            steps=steps_of(options["passes"]),
            checks_edits=options["boundscheck"],
        )

    def _inspect(self, key: _core.Key, cpu: str | None) -> Inspection:
        job = self._job(self._translate(key), cpu)
        return inspect_job(job, self._definition.source_lines(), is_kernel=True)

    def _translate(self, key: _core.Key) -> Translated:
        try:
            translated = translate(self._definition, self._parameters, key)
        except Error as error:
            raise error.with_traceback(None) from None
        if self._width is None:
            return translated
        return dataclasses.replace(translated, module=translated.module.with_width(self._width))

    def _compile(self, translated: Translated) -> tuple[_core.Function, Notices]:
        """Gives the function and its warnings. Reused code has none, as they were given before."""
        job, slot = self._job(translated), []
        # What a pass in Python will do cannot be told without running it.
        if self._shares_code and all(isinstance(step, str) for step in job.steps):
            slot = _shared_slot(job.module.to_located_text(), job.gather, job.cpu, job.steps)
        if slot:
            return slot[0], []
        functions, remarks = _core.compile(*job)
        # A pass may have brought in other functions.
        slot[:] = sorted(functions, key=lambda each: each.__name__ != self._definition.code.co_name)
        slow = dict.fromkeys(remark[:3] for remark in remarks if remark[3])
        notices: Notices = [(UserWarning, *notice) for notice in translated.warnings]
        return slot[0], notices + [(PerformanceWarning, *notice) for notice in slow]

    def _specialize(self, key: _core.Key) -> _core.Specialization:
        """The extension calls this for a key that has no function, or only a stale one."""
        translated = self._translate(key)
        function, notices = self._compile(translated)
        entry = translated.specialization(key, function)
        self._specializations[:] = [
            *(other for other in self._specializations if other.key != key),
            entry,
        ]
        for category, filename, line, text in notices:
            warnings.warn_explicit(text, category, filename, line, str(self.py_func.__module__))
        return entry


class _PlainKernel(Kernel):
    """What `jit` gives under VECIR_DISABLE_JIT, and for Numba's `forceobj`."""

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if any(hasattr(type(value), "_build_call") for value in (*args, *keywords.values())):
            return super().__call__(*args, **keywords)  # the builder needs its IR all the same
        return self.py_func(*args, **keywords)


class _Keywords(TypedDict, total=False):
    boundscheck: bool | None
    fastmath: bool | Collection[str]
    cache: bool
    gather: str
    passes: Passes
    source: str | None
    locals: Mapping[str, Any]
    nopython: bool
    nogil: bool
    parallel: Any
    inline: Any
    forceinline: bool
    error_model: str
    debug: bool
    forceobj: bool


def _public(options: dict[str, Any]) -> dict[str, Any]:
    """Refuses the options that `jit` does not take, and leaves out the idle ones."""
    for name in options:
        if name not in _Keywords.__annotations__ and name not in IDLE_OPTIONS:
            raise TypeError(
                f"vecir.jit has no option '{name}': its options are boundscheck, fastmath, cache, "
                "gather, passes, source and locals, and it takes Numba's others too"
            )
    return {name: value for name, value in options.items() if name not in IDLE_OPTIONS}


def _allows_reordering(fastmath: Any) -> bool:
    """Numba also takes LLVM's flags, as a set or as a dict of switches."""
    if isinstance(fastmath, Mapping):
        fastmath = {flag for flag, is_on in fastmath.items() if is_on}
    if isinstance(fastmath, Set):
        return not fastmath.isdisjoint({"fast", "reassoc"})
    return bool(fastmath)


def decorator(
    *,
    boundscheck: bool | None = True,
    fastmath: Any = False,
    cache: bool = False,
    gather: str = "auto",
    passes: Passes = (),
    source: str | None = None,
    signatures: Sequence[object] = (),
    locals: Mapping[str, object] | None = None,
    warns_of_wrapping: bool = False,
    forceobj: bool = False,
) -> Callable[[Any], Kernel[Any, Any]]:
    """Checks the values at once. A kernel's `_options` are such keywords, in their stored form.

    `signatures` and `warns_of_wrapping` are private, so a user's keywords go through `_public`.
    """
    _options.gather_choice(gather)
    translation = Options(
        boundscheck is None or bool(boundscheck),
        _allows_reordering(fastmath),
        signatures=parse_signatures(list(signatures)),
        locals={name: parse_type(type) for name, type in (locals or {}).items()},
        warns_of_wrapping=warns_of_wrapping,
    )
    rare = {
        "signatures": tuple(map(str, translation.signatures)),
        "locals": {name: str(type) for name, type in translation.locals.items()},
        "warns_of_wrapping": warns_of_wrapping,
        "forceobj": bool(forceobj),
    }
    options = {
        "boundscheck": translation.boundscheck,
        "fastmath": translation.fastmath,
        "cache": bool(cache),
        "gather": gather,
        "passes": as_passes(passes),
        **{name: value for name, value in rare.items() if value},
    }

    def decorate(function: Any) -> Kernel:
        # `functools.wraps` copies `py_func` to a wrapper, which must not be skipped.
        if not isinstance(function, FunctionType):
            function = getattr(function, "py_func", function)
        if not isinstance(function, FunctionType):
            raise TypeError(f"vecir.jit takes a Python function, not {type(function).__name__}")
        is_plain = forceobj or os.environ.get("VECIR_DISABLE_JIT", "0") not in ("", "0")
        definition = Definition(function, translation, source)
        return (_PlainKernel if is_plain else Kernel)(definition, options)

    return decorate


def _jit(fn: Any, options: dict[str, Any], warns_of_wrapping: bool) -> Any:
    fn = options.pop("signature_or_function", fn)
    options = _public(options) | {"warns_of_wrapping": warns_of_wrapping}
    if isinstance(fn, str | tuple | list) or "Signature" in numba_classes(fn):
        return decorator(**options, signatures=fn if isinstance(fn, list) else [fn])
    decorate = decorator(**options)
    return decorate if fn is None else decorate(fn)


@overload
def jit(
    fn: str | tuple[Any, ...] | list[Any] | None = None, **options: Unpack[_Keywords]
) -> Callable[[Callable[Parameters, Result]], Kernel[Parameters, Result]]: ...
@overload
def jit(
    fn: Callable[Parameters, Result], **options: Unpack[_Keywords]
) -> Kernel[Parameters, Result]: ...
def jit(fn: Any = None, **options: Any) -> Any:
    """Make a function a Kernel, which gives what the function gives under NumPy 2, or raises.

    `boundscheck=False` drops the checks of indices and of integer overflow. `fastmath` allows FMA
    and reassociation. `gather` may force the "hardware" or the "scalar" lowering. `cache` keeps
    the machine code on disk, for later processes. `passes` run on the vector IR, before it is
    lowered. `source` is the text that `exec` made the function from.

    It takes Numba's options too. A signature in place of the function, or a list of them, casts the
    arguments and the result, and `locals` casts variables.
    """
    return _jit(fn, options, warns_of_wrapping=False)


@overload
def njit(
    fn: str | tuple[Any, ...] | list[Any] | None = None, **options: Unpack[_Keywords]
) -> Callable[[Callable[Parameters, Result]], Kernel[Parameters, Result]]: ...
@overload
def njit(
    fn: Callable[Parameters, Result], **options: Unpack[_Keywords]
) -> Kernel[Parameters, Result]: ...
def njit(fn: Any = None, **options: Any) -> Any:
    """`jit`, which also warns where Numba would widen an integer sum or product that wraps here."""
    return _jit(fn, options, warns_of_wrapping=True)
