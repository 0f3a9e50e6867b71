"""Each test runs on the standard class too, which shows that the two behave alike."""

import copy
import inspect
import pickle
import typing

import pytest

from skillyard import tuples


class Ours(tuples.NamedTuple):
    """A place."""

    path: str
    line: int | None = None
    count: int = 1

    @property
    def shown(self):
        return f"{self.path}:{self.line}"


class Standard(typing.NamedTuple):
    """A place."""

    path: str
    line: int | None = None
    count: int = 1

    @property
    def shown(self):
        return f"{self.path}:{self.line}"


either = pytest.mark.parametrize("record", [Ours, Standard])


@either
def test_it_is_a_tuple_with_names_and_defaults(record):
    place = record("a", count=3)
    assert place == ("a", None, 3)
    assert hash(place) == hash(("a", None, 3))
    assert (place.path, place.line, place.count, place.shown) == ("a", None, 3, "a:None")
    assert place._asdict() == {"path": "a", "line": None, "count": 3}
    assert repr(place) == f"{record.__name__}(path='a', line=None, count=3)"


@either
def test_every_copy_keeps_the_class(record):
    place = record("a", 2)
    copies = [
        record("a")._replace(line=2),
        record._make(iter(place)),
        copy.deepcopy(place),
        pickle.loads(pickle.dumps(place)),
    ]
    assert [(type(other), other) for other in copies] == [(record, place)] * 4


@either
@pytest.mark.parametrize(
    "misuse",
    [
        lambda record: record(),
        lambda record: record("a", 1, 2, 3),
        lambda record: record("a", path="b"),
        lambda record: record("a", other=1),
        lambda record: record("a")._replace(other=1),
        lambda record: setattr(record("a"), "path", "b"),
        lambda record: setattr(record("a"), "other", "b"),
    ],
)
def test_misuse_raises(record, misuse):
    with pytest.raises((TypeError, ValueError, AttributeError)):
        misuse(record)


@pytest.mark.parametrize("base", [tuples.NamedTuple, typing.NamedTuple])
def test_defaults_must_come_last(base):
    with pytest.raises(TypeError):

        class Wrong(base):
            line: int = 1
            path: str


def test_tools_see_the_same_class():
    for name in ("_fields", "_field_defaults", "__match_args__", "__doc__", "__module__"):
        assert getattr(Ours, name) == getattr(Standard, name)
    assert inspect.signature(Ours) == inspect.signature(Standard)
    assert typing.get_type_hints(Ours) == typing.get_type_hints(Standard)
