"""Freezing a user's function: a copy that owns everything it uses.

A posterior goes back to its model long after it was solved, for a mode or a prediction. By then a
loop may have moved on, or a later cell may have changed a covariate. Pickling the function by value
and loading it again guards against that, and the same pickle saves a posterior to a file.
"""

import io
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar

import cloudpickle

T = TypeVar("T")
# pickle deals with these itself, and never asks them how.
_BUILT_IN = {str, bytes, bytearray, pickle.PickleBuffer, int, float, bool, type(None)}
_BUILT_IN |= {tuple, list, dict, set, frozenset}
_registering = threading.RLock()  # cloudpickle has one list, for all threads, of modules to copy


def freeze(function: T) -> T:
    """A copy of a function, with its own copies of the variables and objects that it uses.

    What cannot be pickled, such as a lock or an open file, is shared with the original.

    >>> import bayeslab as bl
    >>> slopes = [2]
    >>> line = bl.freeze(lambda x: slopes[0] * x)
    >>> slopes[0] = 100
    >>> line(3)
    6
    """
    stream = io.BytesIO()
    with _Freezer(stream).registering() as freezer:
        freezer.dump(function)
    loader = pickle.Unpickler(io.BytesIO(stream.getbuffer()))
    loader.persistent_load = freezer.shared.__getitem__  # type: ignore[method-assign]
    return loader.load()


class Portable:
    """Something that `pickle` can save, though it holds lambdas and a notebook's functions."""

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        stream = io.BytesIO()
        with _ByValue(stream).registering() as pickler:
            pickler.dump(self)
        return pickle.loads, (stream.getvalue(),)


def _is_users_module(module: Any) -> bool:
    if not isinstance(module, ModuleType) or module.__name__ == "__main__":
        return False
    file, made_by_hand = vars(module).get("__file__"), vars(module).get("__spec__") is None
    return _is_users_file(file) if file else made_by_hand and "." not in module.__name__


@cache
def _is_users_file(file: str) -> bool:
    """Whether a file is the user's own script, as against part of a library."""
    path = Path(file)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    libraries = Path(pickle.__file__).parent, Path(__file__).parent
    return path.suffix == ".py" and not installed and not any(map(path.is_relative_to, libraries))


class _ByValue(cloudpickle.Pickler):
    """cloudpickle copies what a notebook defines. This also copies what the user's modules do."""

    @contextmanager
    def registering(self) -> Iterator[Any]:
        self._registered: list[ModuleType] = []
        with _registering:
            try:
                yield self
            finally:
                for module in self._registered:
                    cloudpickle.unregister_pickle_by_value(module)

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Portable):
            return object.__reduce_ex__(thing, pickle.HIGHEST_PROTOCOL)
        if hasattr(type(thing), "iccdf"):  # scipy.stats.Normal would come back as a standard one
            return object.__new__, (type(thing),), vars(thing)
        if _is_users_module(thing):
            variables = {name: x for name, x in vars(thing).items() if not name.startswith("__")}
            return ModuleType, (thing.__name__,), variables
        if isinstance(thing, FunctionType | type):
            self._register(sys.modules.get(thing.__module__))
        recipe = super().reducer_override(thing)
        if isinstance(thing, type) and recipe is not NotImplemented and len(recipe) > 2:
            # Given a class's tracking id, cloudpickle would load it by overwriting the original.
            make, (*arguments, _tracking_id, extra), *state = recipe
            return make, (*arguments, None, extra), *state
        return recipe

    def _register(self, module: Any) -> None:
        registered = cloudpickle.list_registry_pickle_by_value()
        if _is_users_module(module) and module.__name__ not in registered:
            cloudpickle.register_pickle_by_value(module)
            self._registered.append(module)


class _Library(NamedTuple):
    """A library in a wrapper. Shown it bare, cloudpickle spends a millisecond on its submodules."""

    module: ModuleType


class _Freezer(_ByValue):
    """For a copy within one process, which can share libraries and what cannot be pickled."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.shared: list[Any] = []
        self._scopes: dict[int, dict[str, Any]] = {}

    def persistent_id(self, thing: Any) -> int | None:
        if type(thing) is not _Library and self._can_copy(thing):
            return None
        self.shared.append(thing.module if type(thing) is _Library else thing)
        return len(self.shared) - 1

    def _can_copy(self, thing: Any) -> bool:
        if type(thing) in _BUILT_IN or isinstance(thing, FunctionType | type | Portable):
            return True
        try:
            return type(thing) in self.dispatch_table or not isinstance(thing.__reduce_ex__(5), str)
        except Exception:  # each library has its own way of saying that it cannot be pickled
            return False

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, FunctionType) and _is_users_file(thing.__code__.co_filename):
            thing = self._with_libraries_wrapped(thing)
        return super().reducer_override(thing)

    def _with_libraries_wrapped(self, function: FunctionType) -> FunctionType:
        if id(function.__globals__) not in self._scopes:
            self._scopes[id(function.__globals__)] = {
                name: _Library(x) if isinstance(x, ModuleType) and not _is_users_module(x) else x
                for name, x in function.__globals__.items()
            }
        scope = self._scopes[id(function.__globals__)]
        twin = FunctionType(
            function.__code__, scope, function.__name__, function.__defaults__, function.__closure__
        )
        for detail in ("__kwdefaults__", "__dict__", "__doc__", "__annotations__"):
            setattr(twin, detail, getattr(function, detail))
        return twin
