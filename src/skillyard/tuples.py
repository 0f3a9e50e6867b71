"""`typing.NamedTuple`, at a third of the cost of defining one.

A small run defines some sixty. For each, the standard one compiles a constructor, builds a class
and then patches it. This one builds the class once, and compiles once for each number of fields.
"""

import collections
import sys
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING

# From 3.14 on, a class's annotations are not in its namespace.
if TYPE_CHECKING or sys.version_info >= (3, 14):
    from typing import NamedTuple as NamedTuple
else:

    class _Methods(tuple):
        __slots__ = ()

        @classmethod
        def _make(cls, values):
            return cls(*values)

        def _replace(self, /, **changes):
            changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"{type(self).__name__} has no field {next(iter(changes))!r}")
            return changed

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
            return f"{type(self).__name__}({fields})"

    class _Definition(type):
        def __new__(cls, name, bases, namespace):
            if not bases:
                return super().__new__(cls, name, bases, namespace)  # `NamedTuple` itself.
            annotations = namespace["__annotations__"]
            fields = tuple(annotations)
            defaults = {field: namespace[field] for field in fields if field in namespace}
            if tuple(defaults) != fields[len(fields) - len(defaults) :]:
                raise TypeError(f"in {name}, a field without a default follows one that has one")
            for index, field in enumerate(fields):
                namespace[field] = collections._tuplegetter(index, None)
            namespace["__new__"] = _constructor(name, annotations, defaults)
            namespace["__slots__"] = ()
            namespace["__match_args__"] = fields
            namespace["_fields"] = fields
            namespace["_field_defaults"] = defaults
            return type(name, (_Methods,), namespace)

    class NamedTuple(metaclass=_Definition):
        pass

    def _constructor(name, annotations, defaults):
        unnamed = _unnamed_constructor(len(annotations))
        code = unnamed.__code__.replace(co_varnames=("_cls", *annotations), co_qualname=name)
        constructor = FunctionType(code, unnamed.__globals__, "__new__", tuple(defaults.values()))
        constructor.__annotations__ = annotations
        return constructor

    @cache
    def _unnamed_constructor(count):
        values = "".join(f"_{index}, " for index in range(count))
        return eval(f"lambda _cls, {values}: new(_cls, ({values}))", {"new": tuple.__new__})
