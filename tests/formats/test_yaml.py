import pytest

from skillyard.errors import FileError
from skillyard.formats import frontmatter, yaml
from skillyard.formats.tree import Map, Opaque
from skillyard.formats.yaml_scalars import REPEATED
from tests.support.yaml_samples import sample


def outcome(parse, text, schema):
    try:
        data = parse(text, schema=schema)
    except FileError as error:
        return error.message, error.place
    places = data.places if isinstance(data, Map) else None
    return repr(data), places


@pytest.mark.parametrize("schema", ["js-yaml", "as-written"])
def test_the_shortcut_never_changes_an_answer(schema):
    for seed in range(6000):
        text = sample(seed).replace("\r", "")
        assert outcome(yaml.parse, text, schema) == outcome(yaml.parse_fully, text, schema), text


@pytest.mark.parametrize("word", ["007", "1.50", "0x1F", "TRUE", "1:30", "2026-01-02"])
@pytest.mark.parametrize("prefix", ["", "&anchor ", "!note ", "!!int "])
def test_scalars_can_be_left_as_written(prefix, word):
    assert yaml.parse(f"\nname: {prefix}{word}", schema="as-written") == {"name": word}


def test_as_written_tells_nothing_from_null_and_from_text():
    data = yaml.parse("a:\nb: ~\nc: '~'", schema="as-written")
    assert data == {"a": None, "b": Opaque("null", "~"), "c": "~"}


def test_as_written_marks_a_repeated_key_at_its_last_place():
    data = yaml.parse("\na: 1\nb: 2\na: 3", schema="as-written")
    assert data == {"a": REPEATED, "b": "2"}
    assert data.place("a").line == 4


def test_as_written_does_not_mend_a_tab():
    with pytest.raises(FileError) as raised:
        yaml.parse("a:\n\tb: c", schema="as-written")
    assert (raised.value.message, raised.value.place.line) == ("a tab cannot indent YAML", 2)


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
