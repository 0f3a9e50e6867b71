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
# These scripts have no spaces. Each character is a word, and pairs of words then find compounds.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff])")
_DISCLAIMER = re.compile(
    r"(?is)\b(?:do not|don't|not|never) (?:use|for|trigger|invoke|activate|intended|when)\b"
    r".*?(?:\.\s|$)"
)
_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(60))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.custom_stopword(_STOP_WORDS.split()))
    .filter(Filter.stemmer("english"))
    .build()
)
# A skill's name, description and body.
Read = Callable[[str], tuple[str, str, str]]


class Index:
    """`stamps` has a number for each file, which changes with the file and is 0 when in doubt."""

    def __init__(
        self,
        folder: str,
        stamps: Mapping[str, int],
        read: Read,
        on_progress: Progress,
    ) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_bytes_field("path", stored=True, indexed=True)
        for name in _WEIGHTS:
            builder.add_text_field(name, tokenizer_name="words")
        self._schema, self._folder = builder.build(), folder
        with locked(f"{folder}.lock"):
            try:
                self._searcher = self._updated(stamps, read, on_progress)
            except (ValueError, OSError):
                shutil.rmtree(folder, ignore_errors=True)
                self._searcher = self._updated(stamps, read, on_progress)

    def ranked(self, text: str, expected: int) -> Iterator[tuple[str, float]]:
        """Each matching file and its score, best first. More are fetched if `expected` runs out."""
        query, start, step = self._query(_spaced(text[: limits.QUERY_CHARS])), 0, expected
        while hits := self._searcher.search(query, step, count=False, offset=start).hits:
            for score, address in hits:
                yield os.fsdecode(self._searcher.doc(address)["path"][0]), score
            start, step = start + step, step * 8

    def _query(self, text: str) -> Query:
        words = [_ANALYZER.analyze(word) for word in re.findall(r"[^\W_]+", text)]
        terms = dict.fromkeys(term for word in words for term in word)
        pairs = dict.fromkeys((a[0], b[0]) for a, b in pairwise(words) if a and b)
        parts = [
            Query.boost_query(Query.term_query(self._schema, field, term, "freq"), weight)
            for term in terms
            for field, weight in _WEIGHTS.items()
        ]
        parts += (
            Query.boost_query(Query.phrase_query(self._schema, "text", [*pair]), _PAIR_WEIGHT)
            for pair in islice(pairs, _MOST_PAIRS)
        )
        return Query.boolean_query([(Occur.Should, part) for part in parts])

    def _updated(
        self, stamps: Mapping[str, int], read: Read, on_progress: Progress
    ) -> tantivy.Searcher:
        record, known = os.path.join(self._folder, "stamps"), dict[str, int]()
        with suppress(OSError, EOFError), open(record, "rb") as file:
            known = marshal.loads(file.read()) if tantivy.Index.exists(self._folder) else {}
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        index = tantivy.Index(self._schema, self._folder)
        index.register_tokenizer("words", _ANALYZER)
        if known != stamps or not all(stamps.values()):
            changed = [
                path for path, stamp in stamps.items() if not stamp or known.get(path) != stamp
            ]
            writer = index.writer(heap_size=64 * 2**20, num_threads=1)
            if not known:
                writer.delete_all_documents()
            for path in (*(known.keys() - stamps.keys()), *changed) if known else ():
                writer.delete_documents_by_term("path", os.fsencode(path))
            for done, path in enumerate(changed, start=1):
                writer.add_document(_document(path, *read(path)))
                on_progress(done, len(changed))
            writer.commit()
            writer.wait_merging_threads()
            replace_file(record, marshal.dumps(dict(stamps)), PRIVATE, durable=False)
            index.reload()
        return index.searcher()


def _document(path: str, name: str, description: str, body: str) -> tantivy.Document:
    document = tantivy.Document()
    document.add_bytes("path", os.fsencode(path))
    document.add_text("name", _spaced(name))
    document.add_text("purpose", _spaced(f"{name} {_DISCLAIMER.sub(' ', description)}"))
    header = f"{name} {description} " * _HEADER_REPEATS
    document.add_text("text", _spaced(header + body[: limits.INDEXED_CHARS]))
    return document


def _spaced(text: str) -> str:
    for written, word in (("C++", "cpp"), ("c++", "cpp"), ("C#", "csharp"), ("c#", "csharp")):
        text = text.replace(written, word)
    if text.isascii():
        return text
    return _UNSPACED.sub(
        r" \1 ", unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
    )
