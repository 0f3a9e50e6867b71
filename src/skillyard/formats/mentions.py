"""The names in a command or a source file that may lead to other code. Nothing here is run."""

import re

_LONGEST_NAME = 1024
_MOST_LAYERS = 3

_HOME = r"\$HOME\b|\$\{HOME\}|%USERPROFILE%"
_VARIABLE = r"\$\{\w+\}|\$(?:env:)?\w+|%\w+%"  # ${ROOT}, $ROOT, $env:ROOT, %ROOT%
_SUBSTITUTION = r"\$\([^()]*\)|\$\{[^{}]*\}|`[^`]*`"  # $(pwd), ${ROOT:-.}, `pwd`
_QUOTED = r""""([^"\n]*)"|'([^'\n]*)'|\\(.)"""  # "a b", 'a b', and the middle of a\ b
_WORD = rf"""(?:{_QUOTED}|[^\s"'`;&|()<>\\\0])++"""
_PLAIN_WORD = r"""[^\s"'`;&|()<>=,\0]+"""
_COMMENT_LINE = r"(?m)^[ \t]*+#.*"
# The `>> hook.log` of `date >> hook.log`.
_OUTPUT = r"""(?<=[\s\d>])>[ \t]*+(?:"[^"\n]*"|[\w./~$-]|\{\w+\})++"""
# `echo "Now run ./install.sh"`, unless it is piped on or runs something itself.
_MESSAGE = r"""(?m)^[ \t]*+(?:echo|printf) (?:[^\n|;&`(]|&2)*+$"""
# `source x`, `. x` and `bash x`.
_GIVEN_TO_SHELL = rf"(?<![^\s;&|('\"])(?:source|\.|sh|bash|zsh)[ \t]++(?P<name>{_WORD})"
_MODULE_OPTION = r"(?<!\S)-m[ \t]++([\w.]+)"  # python -m tools.lint

# `import x from "./x.js"` and `require("../x")`.
_JAVASCRIPT_IMPORT = r"""(?:from|import|require)\s*+\(?\s*+["'](\.\.?/[^"'\n\0]++)["']"""
# `import a.b, c` and `from .a import b`.
_PYTHON_IMPORT = r"(?m)^[ \t]*+(?:from[ \t]++([\w.]++)[ \t]++)?import[ \t]++(\([^()]*\)|.*)"
_QUOTED_PATH = r"""(?<=["'`])[\w./-]++(?=["'`])"""  # "utils" and "utils/notify.py"
# "./x.sh --fast" and "node x.js", but not a sentence such as "Run x.sh first".
_QUOTED_COMMAND = r"""["'`](?:(?:sh|bash|node|python3?|uv run) |(?=\./))([\w./-]++)"""
# `subprocess.run(`, `os.system(`, `execSync(`, `spawn(` and the $`...` of Bun.
_PROCESS_START = (
    r"subprocess|\bos\.(?:system|popen|exec)|runpy|importlib"
    r"|child_process|\b(?:exec|execa|execFile|spawn|fork)(?:Sync)?\(|\$`"
)


def shell_words(script: str) -> list[str]:
    """Whatever may be a path that the script reads. A variable becomes `.`, some likely folder."""
    words: list[str] = []
    for text in _expansions(script):
        whole = _whole_words(text)
        words += whole
        # A word may be a script itself, as in `sh -c "'./my hook.sh' --fast"`.
        for word in whole:
            if " " in word:
                words += _whole_words(word)
        words += re.findall(_PLAIN_WORD, text)
    return _distinct(words)


def given_to_shell(script: str) -> list[str]:
    """The names that are sourced or handed to a shell, and so are scripts whatever their ending."""
    texts = _expansions(script)
    found = (match for text in texts for match in re.finditer(_GIVEN_TO_SHELL, text))
    return _distinct([_unquoted(match["name"]) for match in found])


def run_modules(script: str) -> list[str]:
    return _distinct(re.findall(_MODULE_OPTION, script))


def javascript_imports(text: str) -> list[str]:
    """Only those by relative path."""
    return _distinct(re.findall(_JAVASCRIPT_IMPORT, text))


def python_imports(text: str) -> list[str]:
    """Dotted names. In `from a import b`, both `a` and `a.b` may be modules."""
    modules = []
    for package, names in re.findall(_PYTHON_IMPORT, text):
        if len(package) > _LONGEST_NAME:
            continue
        prefix = f"{package}." if package.strip(".") else package
        modules.append(package)
        modules += [prefix + name for name in re.findall(r"\w[\w.]*", names)]
    return _distinct(modules)


def quoted_paths(text: str) -> list[str]:
    """String literals that could be a path, one step of a path, or a command's script."""
    return _distinct([*re.findall(_QUOTED_PATH, text), *re.findall(_QUOTED_COMMAND, text)])


def starts_programs(text: str) -> bool:
    """If not, a script's name in this source is only text, such as advice to the user."""
    return bool(re.search(_PROCESS_START, text))


def _expansions(script: str) -> list[str]:
    """The script as each layer of substitution is replaced, since any layer may name a file."""
    text = script
    for never_run in (_COMMENT_LINE, _MESSAGE, _OUTPUT):
        text = re.sub(never_run, "", text)
    # A program's arguments are not expanded, so a `$` in them may be part of a name.
    texts = [text]
    text = re.sub(_VARIABLE, ".", re.sub(_HOME, "~", text))
    texts.append(text)
    for _ in range(_MOST_LAYERS):
        text = re.sub(_SUBSTITUTION, ".", text)
        texts.append(text)
    return list(dict.fromkeys(texts))


def _whole_words(text: str) -> list[str]:
    return [_unquoted(match[0]) for match in re.finditer(_WORD, text)]


def _unquoted(word: str) -> str:
    return re.sub(_QUOTED, r"\1\2\3", word)


def _distinct(names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if 0 < len(name) <= _LONGEST_NAME]
