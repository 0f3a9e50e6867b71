"""The files that a part of a set-up imports or reads, and where each must then go."""

import posixpath
import re
from collections.abc import Iterator

from skillyard import limits
from skillyard.core.lock_keys import Key
from skillyard.errors import SkillyardError
from skillyard.features.share.building import Wanted
from skillyard.features.share.discovery import Source
from skillyard.features.share.trees import Tree
from skillyard.formats.bundle import Bundle, joined
from skillyard.formats.mentions import javascript_imports
from skillyard.records.shelves import Shelves

CODE_SORTS = ("plugins", "tools")
_CODE_FOLDERS = ("plugin/", "plugins/", "tool/", "tools/")
_CODE_ENDINGS = (".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_RELATIVE_TEXT = r"""["'`](\.\.?/[\w./-]+)["'`]"""  # new URL("../policy.json", import.meta.url)
# path.join(__dirname, "..", "policy.json"), join(import.meta.dir, "policy.json")
_JOINED = r"""(?:__dirname|import\.meta\.dir(?:name)?)((?:\s*,\s*["'][\w./-]+["'])+)"""
_TYPE_IMPORT = r"(?m)^[ \t]*+(?:import|export) type\b[^;'\"]*['\"][^'\"\n]*['\"]"
_COMMENT = r"(?ms)^[ \t]*+(?://[^\n]*|/\*.*?\*/)"


def imported_by(key: Key, path: str, tree: Tree, shelves: Shelves) -> list[Wanted]:
    """Raises if one of them is missing, or cannot have its place beside the installed code."""
    found: dict[str, str] = {}
    waiting = [(f"{key.sort}/{key.name}", path)]
    for place, source in waiting:
        if not source.endswith(_CODE_ENDINGS):
            continue
        for relative, target in _targets(source, tree):
            new_place = joined(posixpath.dirname(place), relative)
            if new_place == "package.json":
                continue  # The host keeps one there.
            if new_place.startswith("..") or re.fullmatch(
                shelves.files["files"].refused, new_place
            ):
                raise SkillyardError(f"it needs `{target}`, which cannot be installed beside it")
            if new_place not in found:
                found[new_place] = target
                waiting.append((new_place, target))
    return [Wanted(_key(key.host, place), source) for place, source in found.items()]


def read_by(files: Bundle, source: Source, shelves: Shelves) -> list[Wanted]:
    """The files in the host's folder that an agent or a command names, and that those name."""
    shelf = shelves.files.get("files")
    if shelf is None:
        return []
    found: dict[str, str] = {}
    texts = [file.data.decode(errors="replace") for file in files.values()]
    for text in texts:
        for mention in re.findall(rf"(?<![\w/~]){re.escape(shelves.home)}/([\w./-]*\w)", text):
            homes = (posixpath.join(source.folder, home) for home in [*shelves.homes, ""])
            places = (joined(home, mention) for home in homes)
            top = next(filter(source.tree.exists, places), None)
            paths = source.tree.paths_at(top) if top and not source.tree.fault_at(top) else []
            for path in paths if len(paths) <= limits.SHARED_FILES else ():
                name = posixpath.normpath(mention + path.removeprefix(top or ""))
                is_loaded = re.fullmatch(shelf.refused, name) or name.startswith(_CODE_FOLDERS)
                if name not in found and not is_loaded and not name.startswith(".."):
                    found[name] = path
                    (bundle,) = source.tree.sound_bundles([path])
                    texts += (file.data.decode(errors="replace") for file in bundle.values())
    return [Wanted(str(Key(shelves.host, "files", name)), path) for name, path in found.items()]


def _key(host: str | None, place: str) -> str:
    sort, _, name = place.partition("/")
    return str(Key(host, sort, name) if sort in CODE_SORTS else Key(host, "files", place))


def _targets(path: str, tree: Tree) -> Iterator[tuple[str, str]]:
    """Each file as the code reaches it, and its path in the source."""
    folder = posixpath.dirname(path)
    texts = (file.data.decode(errors="replace") for file in tree.bundles([path])[0].values())
    text = re.sub(_TYPE_IMPORT, "", re.sub(_COMMENT, "", "".join(texts)))
    imports = javascript_imports(text)
    steps = (re.findall(r"[\w./-]+", arguments) for arguments in re.findall(_JOINED, text))
    for name in dict.fromkeys([*imports, *re.findall(_RELATIVE_TEXT, text), *map("/".join, steps)]):
        spellings = _spellings(name) if name in imports else [name]
        relative = next((s for s in spellings if joined(folder, s) in tree.leaves), None)
        if relative:
            yield relative, joined(folder, relative)
        elif name in imports:
            raise SkillyardError(f"it imports `{name}`, which its source does not have")


def _spellings(name: str) -> list[str]:
    """The files that an import may mean. TypeScript writes `x.js` for `x.ts`."""
    stems = [name, f"{name}/index", re.sub(r"\.[cm]?jsx?$", "", name)]
    return [name, *(stem + ending for stem in stems for ending in (*_CODE_ENDINGS, ".json"))]
