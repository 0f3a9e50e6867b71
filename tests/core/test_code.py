"""Which files stand behind a command, for the forms that people write."""

import os

import pytest

from skillyard import limits
from skillyard.core.code import loaded_files, named_code
from skillyard.errors import NOWHERE
from skillyard.records.items import Run
from skillyard.system.files import Disk

HOOK = ".claude/hooks/x.sh"
PYPROJECT = '[project.scripts]\nserve = "app.server:main"\n'
# A command, and each file that it leads to. A dict gives their content too.
COMMANDS = {
    f'"$CLAUDE_PROJECT_DIR"/{HOOK}': [HOOK],
    f'"$CLAUDE_PROJECT_DIR/{HOOK}" --fast': [HOOK],
    f'bash "${{CLAUDE_PROJECT_DIR:-.}}/{HOOK}"': [HOOK],
    f'"${{A:-${{B:-$(pwd)}}}}/{HOOK}"': [HOOK],
    f"%CLAUDE_PROJECT_DIR%/{HOOK}": [HOOK],
    "python3 $(git rev-parse --show-toplevel)/x.py": ["x.py"],
    'python3 "`git rev-parse --show-toplevel`/x.py"': ["x.py"],
    'out=$("$ROOT/x.sh")': ["x.sh"],
    "cd sub && ./x": ["sub/x"],
    "cd a && cd b && ./x": ["a/b/x"],
    "cat | ./x.sh; ./y.sh&": ["x.sh", "y.sh"],
    "node --require=./x.js": ["x.js"],
    "uv run x.py": ["x.py"],
    "uv run --directory sub x.py": ["sub/x.py"],
    "uv run serve": {"pyproject.toml": PYPROJECT, "src/app/server.py": ""},
    "python -m tools.lint": ["tools/__init__.py", "tools/lint.py"],
    "python -m app": ["src/app/__init__.py", "src/app/__main__.py"],
    "npm run x": {"package.json": {"scripts": {"x": "node a.js"}}, "a.js": ""},
    "npm run --silent all": {
        "package.json": {"scripts": {"preall": "./a", "all": "npm run b", "b": "./b; npm run all"}},
        "a": "",
        "b": "",
    },
    "npm --prefix web test": {"web/package.json": {"scripts": {"test": "./t"}}, "web/t": ""},
    "make lint": {"Makefile": "lint:\n\t./x.sh\n", "x.sh": ""},
    '"./my hooks/x y.sh"': ["my hooks/x y.sh"],
    r"./my\ hooks/x.sh": ["my hooks/x.sh"],
    '"$CLAUDE_PROJECT_DIR"/"my hooks"/x.sh': ["my hooks/x.sh"],
    """sh -c '"./my hooks/x.sh" --fast'""": ["my hooks/x.sh"],
    "echo it's\n'./my hooks/x.sh'": ["my hooks/x.sh"],
}
# A script, its text, and the helpers that it loads.
SCRIPTS = [
    ("h/x.sh", 'source "$(dirname "$0")/lib.sh"', ["h/lib.sh"]),
    ("h/x.sh", '. "${0%/*}/common"', ["h/common"]),
    ("h/x.sh", '"$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/../y.py"', ["y.py"]),
    ("h/x.sh", "# Don't.\n. './my lib.sh'", ["my lib.sh"]),
    ("h/x", "#!/usr/bin/env bash\nnpx tsx y.ts", ["h/y.ts"]),
    ("h/x.py", "import os, lib\nfrom utils.log import a", ["h/lib.py", "h/utils/log.py"]),
    ("h/p/x.py", "from . import a\nfrom ..b import c", ["h/p/a.py", "h/b.py"]),
    ("src/app/x.py", "import app.y", ["src/app/__init__.py", "src/app/y.py"]),
    ("h/x.py", 'sys.path.insert(0, str(HERE / "lib"))\nimport y', ["h/lib/y.py"]),
    ("h/x.py", 'subprocess.run([HERE / "utils" / "tts" / "say.py"])', ["h/utils/tts/say.py"]),
    ("h/x", "#!/usr/bin/env -S uv run --script\nimport y", ["h/y.py"]),
    ("h/x.py", 'advice = {"install": "./unrelated.py"}', []),
    ("h/x.sh", 'echo "Run unrelated.py" >&2\necho $(./a.sh)\necho x | ./b.sh', ["a.sh", "b.sh"]),
    ("h/x.ts", 'import a from "./a.js"\nrequire("../b")', ["h/a.ts", "b/index.js"]),
    ("h/x.js", "spawn('sh', [path.join(__dirname, 'y.sh')])", ["h/y.sh"]),
    ("h/x.js", "execSync('bash h/y.sh -q'); log('Run unrelated.py first')", ["h/y.sh"]),
]
ODD_PIECES = ["$(", "${", '"', "'a\n", "`", "\\", "import (\n", ".", "a.", "../", "> ", ". ", "\0"]


def code_behind(site, command, environment=None):
    environment = environment or site.workspace().environment
    named = named_code(Run("hook", "x", NOWHERE, command=command), environment).files
    paths = (path for start in named for path in loaded_files(start, environment))
    return {os.path.relpath(path, site.cwd).replace(os.sep, "/") for path in paths}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_leads_to_its_files_and_no_others(site, command):
    files = COMMANDS[command]
    for name in files:
        site.write(name, files[name] if isinstance(files, dict) else "")
    site.write("unrelated.sh")
    assert code_behind(site, command) == set(files) - {"pyproject.toml"}


@pytest.mark.parametrize(("script", "text", "helpers"), SCRIPTS)
def test_a_script_leads_to_its_helpers(site, script, text, helpers):
    for name in (*helpers, "h/unrelated.py"):
        site.write(name)
    site.write(script, text)
    assert code_behind(site, script) == {script, *helpers}


@pytest.mark.parametrize(
    "command",
    ["date >> hook.log", 'date 2>"$DIR"/hook.log', "# See x.py\ntrue", "git commit -m done x"],
)
def test_output_comments_and_other_words_are_not_code(site, command):
    site.write("hook.log")
    site.write("x.py")
    assert code_behind(site, command) == set()


def test_a_script_leads_to_no_data_secrets_or_system_programs(site):
    site.write("x.sh", f"cat notes.md\nsource .env\n{site.write('/bin/tool.sh')}\n")
    site.write("notes.md")
    site.write(".env")
    assert code_behind(site, "./x.sh") == {"x.sh"}


def test_circles_pipes_and_broken_manifests_end(site):
    site.write("a.sh", ". ./b.sh; ./loop/x.sh; sh pipe; npm run x; uv run x")
    site.write("b.sh", ". ./a.sh")
    site.link("loop", "loop")
    site.write("package.json", "[" * 10_000)
    site.write("pyproject.toml", "project = 1")
    if hasattr(os, "mkfifo"):
        os.mkfifo(site.path("pipe"))
    assert code_behind(site, "./a.sh") == {"a.sh", "b.sh"}


@pytest.mark.parametrize("piece", [*ODD_PIECES, " ", "\n"])
def test_long_odd_text_is_read_in_one_pass(site, piece):
    """A pattern that went back over this much text would take minutes."""
    text = f"from {piece * 50_000} import x"
    for name in ("x.sh", "x.py", "x.js"):
        site.write(name, text)
    assert code_behind(site, f"./x.sh x.py x.js\n{text}") == {"x.sh", "x.py", "x.js"}


class CountingDisk(Disk):
    looks = 0

    def stat(self, path, *, follow_links=True):
        self.looks += 1
        return super().stat(path, follow_links=follow_links)


def test_many_words_and_folders_do_not_multiply(site):
    folders = [f"d{number}" for number in range(4 * limits.CODE_FOLDERS)]
    for folder in folders:
        site.write(f"{folder}/other")
    site.write("x.sh")
    words = [*folders, *(f"w{number}" for number in range(5_000)), "./x.sh"]
    disk = CountingDisk()
    environment = site.workspace().environment._replace(files=disk)
    assert code_behind(site, " ".join(words), environment) == {"x.sh"}
    assert disk.looks < len(words)
