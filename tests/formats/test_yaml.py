import pytest

from skillyard.errors import FileError
from skillyard.formats import frontmatter, yaml
from skillyard.formats.tree import Map
from tests.support.yaml_samples import sample


def outcome(parse, text):
    try:
        data = parse(text)
    except FileError as error:
        return error.message, error.place
    return repr(data), data.places if isinstance(data, Map) else None


def test_the_shortcut_never_changes_an_answer():
    for text in (sample(seed).replace("\r", "") for seed in range(6000)):
        assert outcome(yaml.parse, text) == outcome(yaml.parse_fully, text), text


@pytest.mark.parametrize(
    "word", ["no", "yes", "on", "off", "y", "tRue", "089", "0o17", "1.2.3", "1_", "12:60"]
)
def test_words_that_stay_text(word):
    assert yaml.parse(f"\nname: {word}")["name"] == word


@pytest.mark.parametrize(
    ("word", "value"),
    {"False": False, "~": None, "1e3": 1000, "0x1f": 31, "017": 15, "0b11": 3, "1:30": 90}.items(),
)
def test_words_that_get_a_type(word, value):
    assert yaml.parse(f"\nname: {word}")["name"] == value


def test_lines_point_into_the_file_after_a_repair():
    document = frontmatter.parse("---\na: b: c\nd: e: f\ng: h\n---\nBody")
    assert document.fields == {"a": "b: c", "d": "e: f", "g": "h"}
    assert [place.line for place in document.fields.places.values()] == [2, 3, 4]


def test_the_fault_that_survives_a_repair_is_the_one_reported():
    with pytest.raises(FileError) as raised:
        frontmatter.parse("---\na: b: c\nname: x\nname: y\n---\n")
    assert (raised.value.message, raised.value.place.line) == ("the key `name` is repeated", 4)
