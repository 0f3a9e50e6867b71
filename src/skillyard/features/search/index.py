"""A full-text index of skills, which follows the files and may be deleted at any time."""

import marshal
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, pairwise

import tantivy
from tantivy import Filter, Occur, Query

from skillyard import limits
from skillyard.records.progress import Progress
from skillyard.system.locking import locked
from skillyard.system.writing import PRIVATE, replace_file

# Chosen on a coarse grid, cross-validated by skill: see docs/context.md.
_WEIGHTS = {"name": 0.3, "purpose": 0.5, "text": 1.0}
_PAIR_WEIGHT = 0.3
_HEADER_REPEATS = 3
_MOST_PAIRS = 24

_STOP_WORDS = """a an the and or of to in on for with is are be it this that i me my we our you your
can could would should do does how what which please want need help have has from at as by but
so if"""
# The tokenizer drops punctuation, which would leave only `c` of each.
_LANGUAGE_NAMES = {"C++": "cpp", "c++": "cpp", "C#": "csharp", "c#": "csharp"}

_KANA = "\u3040-\u30ff"
_HAN = "\u3400-\u9fff\U00020000-\U0002ffff"
_HANGUL = "\uac00-\ud7af"
# These scripts have no spaces. Each character is a word, and pairs of words then find compounds.
_UNSPACED = re.compile(f"([{_KANA}{_HAN}{_HANGUL}])")

_NEGATION = r"(?:do not|don't|not|never)"
_USE = r"(?:use|for|trigger|invoke|activate|intended|when)"
_REST_OF_SENTENCE = r".*?(?:\.\s|$)"
# "Do not use for plotting data."
_DISCLAIMER = re.compile(rf"(?is)\b{_NEGATION} {_USE}\b{_REST_OF_SENTENCE}")

_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(60))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.custom_stopword(_STOP_WORDS.split()))
    .filter(Filter.stemmer("english"))
    .build()
)

# tantivy raises ValueError for a damaged index and for a failed write alike.
_STORAGE_ERRORS = (ValueError, OSError)

# From a skill's path to its name, description and body.
Read = Callable[[str], tuple[str, str, str]]


class Index:
    """`stamps` has a number for each file, which changes with the file and is 0 when in doubt.

    It is kept in `folder`. If that is full or read-only, it is built in memory.
    """

    def __init__(
        self, folder: str, stamps: Mapping[str, int], read: Read, on_progress: Progress
    ) -> None:
        self._schema = _schema()
        self._stamps = stamps
        self._read = read
        self._on_progress = on_progress
        try:
            index = self._on_disk(folder)
        except _STORAGE_ERRORS:
            index = self._open(None)
            self._update(index, known={})
        self._searcher = index.searcher()

    def ranked(self, text: str, expected: int) -> Iterator[tuple[str, float]]:
        """Each matching file and its score, best first. More are fetched if `expected` runs out."""
        query = self._query(_spaced(text[: limits.QUERY_CHARS]))
        offset = 0
        page_size = expected
        while hits := self._searcher.search(query, page_size, count=False, offset=offset).hits:
            for score, address in hits:
                [path] = self._searcher.doc(address)["path"]
                yield os.fsdecode(path), score
            offset += page_size
            page_size *= 8

    def _query(self, text: str) -> Query:
        # A stop word gives no term, so the words on either side of it do not count as a pair.
        words = [_ANALYZER.analyze(word) for word in re.findall(r"[^\W_]+", text)]
        terms = dict.fromkeys(term for word in words for term in word)
        pairs = dict.fromkeys((a[0], b[0]) for a, b in pairwise(words) if a and b)
        parts = []
        for term in terms:
            for field, weight in _WEIGHTS.items():
                match = Query.term_query(self._schema, field, term, "freq")
                parts.append(Query.boost_query(match, weight))
        for pair in islice(pairs, _MOST_PAIRS):
            phrase = Query.phrase_query(self._schema, "text", list(pair))
            parts.append(Query.boost_query(phrase, _PAIR_WEIGHT))
        return Query.boolean_query([(Occur.Should, part) for part in parts])

    def _on_disk(self, folder: str) -> tantivy.Index:
        with locked(f"{folder}.lock"):
            # After a first failure the folder is empty, which mends a damaged index.
            with suppress(*_STORAGE_ERRORS):
                return self._updated_or_removed(folder)
            return self._updated_or_removed(folder)

    def _updated_or_removed(self, folder: str) -> tantivy.Index:
        """The stored index, up to date. If that fails, no part of it stays to take up room."""
        stamps_file = os.path.join(folder, "stamps")
        try:
            known = _stored_stamps(stamps_file, folder)
            os.makedirs(folder, mode=0o700, exist_ok=True)
            index = self._open(folder)
            if known != self._stamps or not all(self._stamps.values()):
                self._update(index, known)
                replace_file(stamps_file, marshal.dumps(dict(self._stamps)), PRIVATE, durable=False)
        except _STORAGE_ERRORS:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return index

    def _open(self, folder: str | None) -> tantivy.Index:
        index = tantivy.Index(self._schema, folder)
        index.register_tokenizer("words", _ANALYZER)
        return index

    def _update(self, index: tantivy.Index, known: Mapping[str, int]) -> None:
        """Read only the files that have changed since the index had the stamps `known`."""
        stamps = self._stamps
        changed = [path for path, stamp in stamps.items() if not stamp or known.get(path) != stamp]
        removed = known.keys() - stamps.keys()
        writer = index.writer(heap_size=64 * 2**20, num_threads=1)
        if known:
            for path in (*removed, *changed):
                # `delete_documents_by_term` refuses a bytes field, but a query may name one.
                query = Query.term_query(self._schema, "path", os.fsencode(path))
                writer.delete_documents_by_query(query)
        else:
            writer.delete_all_documents()
        for done, path in enumerate(changed, start=1):
            writer.add_document(_document(path, *self._read(path)))
            self._on_progress(done, len(changed))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_bytes_field("path", stored=True, indexed=True)  # A path need not be UTF-8.
    for name in _WEIGHTS:
        builder.add_text_field(name, tokenizer_name="words")
    return builder.build()


def _stored_stamps(path: str, folder: str) -> dict[str, int]:
    """The stamps of the files in the index. None count if the index itself has gone."""
    with suppress(OSError, EOFError), open(path, "rb") as file:
        if tantivy.Index.exists(folder):
            stamps: dict[str, int] = marshal.loads(file.read())
            return stamps
    return {}


def _document(path: str, name: str, description: str, body: str) -> tantivy.Document:
    purpose = _DISCLAIMER.sub(" ", description)
    header = f"{name} {description} " * _HEADER_REPEATS
    document = tantivy.Document()
    document.add_bytes("path", os.fsencode(path))
    document.add_text("name", _spaced(name))
    document.add_text("purpose", _spaced(f"{name} {purpose}"))
    document.add_text("text", _spaced(header + body[: limits.INDEXED_CHARS]))
    return document


def _spaced(text: str) -> str:
    """`text` in a form that the tokenizer splits into the right words."""
    for written, word in _LANGUAGE_NAMES.items():
        text = text.replace(written, word)
    if text.isascii():
        return text
    text = text.encode(errors="replace").decode()  # tantivy refuses a lone surrogate.
    return _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFKC", text))
