import pytest

from skillyard.features.search.index import Index


class Library:
    """Bodies by path, and a record of which of them the index reads."""

    def __init__(self, folder):
        self.folder = str(folder)
        self.bodies = {"a": "apple", "b": "banana", "c": "cherry"}
        self.stamps = dict.fromkeys(self.bodies, 1)
        self.reads = []

    def read(self, path):
        self.reads.append(path)
        return "name", "description", self.bodies[path]

    def find(self, query):
        self.reads.clear()
        index = Index(self.folder, self.stamps, self.read, lambda done, total: None)
        return [path for path, _ in index.ranked(query, 5)]


@pytest.fixture
def library(tmp_path):
    library = Library(tmp_path / "index")
    assert library.find("apple") == ["a"]
    assert library.reads == ["a", "b", "c"]
    return library


def test_one_edit_reads_one_file(library):
    library.bodies["b"] = "blueberry"
    library.stamps["b"] = 2
    assert library.find("blueberry") == ["b"]
    assert library.reads == ["b"]
    assert library.find("banana") == []
    assert library.reads == []


def test_a_removal_reads_no_file(library):
    del library.stamps["a"]
    assert library.find("apple cherry") == ["c"]
    assert library.reads == []


def test_a_file_in_doubt_is_read_each_time_and_found_once(library):
    library.stamps["c"] = 0
    for _ in range(2):
        assert library.find("cherry") == ["c"]
        assert library.reads == ["c"]


def test_the_index_is_built_in_memory_if_its_folder_cannot_be_made(tmp_path):
    # Unlike a missing write bit, this stops the superuser too.
    (tmp_path / "file").touch()
    assert Library(tmp_path / "file" / "index").find("banana") == ["b"]
