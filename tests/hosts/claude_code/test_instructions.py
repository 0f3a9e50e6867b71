"""Claude Code's instruction files. Each scene is checked here, and against the real host."""

import re
from typing import NamedTuple

import pytest

from skillyard.core.census import Census
from skillyard.features.instructions import later_instructions
from skillyard.hosts.claude_code.layout import slug
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.headless import all_text
from tests.support.site import Site, codes


class Scene(NamedTuple):
    """What arrives at the start, and what arrives once `read` is read."""

    standing: list[str]
    later: list[str] = []  # noqa: RUF012
    read: str = "pkg/a/f.cs"
    # Held back for a file other than `read`.
    waiting: list[str] = []  # noqa: RUF012


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site", host="claude-code")
    site.repository("/repo")
    return site


def write(site, *names):
    for name in names:
        site.write(name, f"Follow {name}.\n")
    return list(names)


def rule(site, name, fields):
    site.write(f".claude/rules/{name}.md", f"---\n{fields}\n---\nA rule.\n")
    return f".claude/rules/{name}.md"


def remember(site, folder, text="A note."):
    name = f"~/.claude/projects/{slug(str(site.path(folder)))}/memory/MEMORY.md"
    site.write(name, text)
    return name


HELD = [
    "paths: **/*.cs",
    "paths: **/*.cs\r",
    'paths: "**/*"',
    "paths: a/*.ts, **/*.cs",
    "paths: {pkg,lib}/**/*.{cs,ts}",
    'paths: ["a.ts, *.cs"]',
    'paths: [["*.cs"]]',
    'paths: ["**", "x"]',
    "paths:\n  - pkg/**/*.cs",
    'paths:\n\t- "*.cs"',
    'paths: a\npaths: "*.cs"',
    'description: a: b\npaths:\n  - "*.cs"',
]
NOT_HELD = [
    "paths:",
    'paths: [""]',
    "paths: 3",
    "paths: **",
    'paths: "**/**, /**"',
    'globs: "*.cs"',
]
UNREADABLE = ["paths:\n  - **/*.cs", 'paths: "a/*.ts", "**/*.cs"']
UNMATCHABLE = ["paths: [**/*.cs]", "paths: ./pkg/**", "paths: **/*.cs # C", "paths: |\n  a\n  *.cs"]


def ways_to_write_paths(site):
    def rules(group, forms):
        return [rule(site, f"{group}{number}", fields) for number, fields in enumerate(forms)]

    standing = rules("always", NOT_HELD + UNREADABLE)
    return Scene(standing, rules("held", HELD), waiting=rules("never", UNMATCHABLE))


def imports_of_rules(site):
    site.write(".claude/rules/held.md", '---\npaths: "*.cs"\n---\n@../../plain.md\n')
    site.write(".claude/rules/plain.md", "@../../held.md\n")
    site.write("held.md", '---\npaths: "*.cs"\n---\nText.\n')
    site.write("~/.claude/rules/own.md", "---\npaths: pkg/**\n---\nText.\n")
    standing = [*write(site, "plain.md"), ".claude/rules/plain.md"]
    return Scene(standing, [".claude/rules/held.md", "held.md", "~/.claude/rules/own.md"])


def imports_in_markdown(site):
    sent = write(site, "em.md", "link.md", "dot.md", "comma.md", "lone.md", "item.md", "Makefile")
    write(site, "paren.md", "indented.md", "tilde.md", "span.md", "html.md", "x.mdx", "note.md")
    paragraphs = [
        "*@em.md* [@link.md](x) (@paren.md) @dot.md. See @comma.md, @x.mdx and @Makefile",
        "    @indented.md",
        "~~~\n@tilde.md\n~~~",
        "A ` alone",
        "@lone.md",
        "`see @span.md ` <!-- @note.md -->",
        "<div>\n@html.md\n</div>",
        "- A list",
        "    @item.md",
    ]
    site.write("CLAUDE.md", "\n\n".join(paragraphs))
    return Scene(["CLAUDE.md", *sent])


def what_is_stripped(site):
    comments = "<!-- one -->\na <!-- kept --> b\n\n<!-- x --> tail\n\n```\n<!-- code -->\n```\n\n"
    site.write("CLAUDE.md", f"---\npaths: x\n---\n\n{comments}  <!-- two\n\nlines -->\n\n\nEnd.\n")
    site.write("CLAUDE.local.md", "\ufeffOne.\r\nTwo.\r\n")
    site.write(".claude/CLAUDE.md", "<!-- Nothing else. -->\n")
    site.write("~/.claude/CLAUDE.md", "One.\r\n<!-- gone -->\r\nTwo.\r\n\r\n<!-- open\r\n")
    memory = remember(site, "/repo", "---\na: b\n---\nOne.\n\nTwo.\n")
    return Scene(["~/.claude/CLAUDE.md", "CLAUDE.md", "CLAUDE.local.md", memory])


def nested_files(site):
    write(site, "pkg/AGENTS.md")
    site.write("pkg/a/CLAUDE.md", "@../../CLAUDE.md @more.md")
    site.write("pkg/.claude/rules/held.md", "---\npaths: a/*.cs\n---\nText.\n")
    names = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/r.md", "a/more.md")
    later = [*write(site, *(f"pkg/{name}" for name in names)), "pkg/.claude/rules/held.md"]
    waiting = write(site, "other/CLAUDE.md")
    return Scene(write(site, "CLAUDE.md"), [*later, "pkg/a/CLAUDE.md"], waiting=waiting)


def nested_fallbacks(site):
    write(site, "pkg/a/AGENTS.md")
    site.write("pkg/CLAUDE.md", "")
    later = write(site, "pkg/AGENTS.md", "pkg/.claude/AGENTS.md", "pkg/a/CLAUDE.local.md")
    return Scene(write(site, "AGENTS.md"), later)


def links_out(site):
    write(site, "/elsewhere/far.md", "/repo/near.md", "/repo/sub/inside.md", "/elsewhere/main.md")
    for name in ("/elsewhere/far.md", "/repo/near.md", "/repo/sub/inside.md"):
        site.link(f"/repo/.claude/rules/{site.path(name).name}", site.path(name))
    site.link("/repo/CLAUDE.md", site.path("/elsewhere/main.md"))
    site.cwd = site.path("/repo/sub")
    return Scene(["/repo/CLAUDE.md", "inside.md"])


def approved_imports(site):
    approved = {"hasClaudeMdExternalIncludesApproved": True}
    site.write("~/.claude.json", {"projects": {site.cwd.as_posix(): approved}})
    site.write("CLAUDE.md", "@../outside.md")
    site.write("pkg/CLAUDE.md", "@../../unsent.md")
    write(site, "/unsent.md")
    return Scene(["CLAUDE.md", *write(site, "/outside.md")], ["pkg/CLAUDE.md"])


def memory_off(site):
    remember(site, "/repo")
    site.write(".claude/settings.json", {"autoMemoryEnabled": False})
    return Scene(write(site, "CLAUDE.md"))


def enter_worktree(site, folder, repository="/repo"):
    site.git("worktree", "add", "-q", str(site.path(folder)), cwd=site.path(repository))
    site.cwd = site.path(folder)


def worktree_inside_its_checkout(site):
    write(site, "CLAUDE.md", "AGENTS.md", ".claude/rules/r.md", "trees/CLAUDE.md")
    rule(site, "held", 'paths: "*.cs"')
    enter_worktree(site, "/repo/trees/f")
    standing = write(site, "/CLAUDE.md", "/repo/CLAUDE.local.md", "CLAUDE.md")
    return Scene([*standing, remember(site, "/repo")])


def worktree_with_a_fallback(site):
    write(site, "CLAUDE.md")
    enter_worktree(site, "/repo/.claude/worktrees/f")
    return Scene(write(site, "AGENTS.md"))


def worktree_beside_its_checkout(site):
    write(site, "CLAUDE.md", "CLAUDE.local.md")
    enter_worktree(site, "/f")
    return Scene([*write(site, "CLAUDE.md"), remember(site, "/repo")])


def worktree_beside_a_bare_repository(site):
    site.git("clone", "-q", "--bare", ".", str(site.path("/p/.bare")))
    site.write("/p/.git", "gitdir: ./.bare\n")
    enter_worktree(site, "/p/f", "/p/.bare")
    remember(site, "/p")
    site.write("/p/.claude/settings.local.json", {"autoMemoryEnabled": False})
    return Scene([*write(site, "/p/CLAUDE.md", "CLAUDE.md"), remember(site, "/p/.bare")])


scenes = pytest.mark.parametrize(
    "build",
    [
        ways_to_write_paths,
        imports_of_rules,
        imports_in_markdown,
        what_is_stripped,
        nested_files,
        nested_fallbacks,
        links_out,
        approved_imports,
        memory_off,
        worktree_inside_its_checkout,
        worktree_with_a_fallback,
        worktree_beside_its_checkout,
        worktree_beside_a_bare_repository,
    ],
)


def paths(site, names):
    return sorted(str(site.path(name)) for name in names)


@scenes
def test_what_arrives_and_when(site, build):
    scene = build(site)
    workspace = site.workspace()
    assert sorted(file.source for file in workspace.instructions()) == paths(site, scene.standing)
    later = sorted(file.source for file in later_instructions(workspace).files)
    assert later == paths(site, scene.later + scene.waiting)


@pytest.mark.hosts
@scenes
def test_the_real_host_sends_the_same(site, server, build):
    scene = build(site)
    read = ("Read", {"file_path": str(site.write(scene.read, "x"))})
    first, second = ClaudeCode(site, server).offer().turn([read])
    start = all_text(first["messages"])
    added = all_text(second["messages"][len(first["messages"]) :])
    assert sorted(re.findall(r"Contents of (\S+) \(", start)) == paths(site, scene.standing)
    assert sorted(re.findall(r"Contents of (\S+):", added)) == paths(site, scene.later)
    for file in site.workspace().view.instructions.files:
        assert file.entry in start
    blocks = re.findall(r"(?s)<system-reminder>\n(?:Codebase|Auto-m).*?</system-reminder>", start)
    assert sum(map(len, blocks)) == characters(site)


def characters(site):
    view = site.workspace().view
    census = Census(view, view.default_agent)
    rows = (row for row in census.rows if row.kind == "instruction")
    return census.frames["instruction"] + sum(row.characters for row in rows)


def test_frontmatter_and_comments_on_their_own_lines_are_not_sent(site):
    what_is_stripped(site)
    texts = [file.text for file in site.workspace().view.instructions.files]
    assert texts == [
        "One.\nTwo.\n\n<!-- open",
        "a <!-- kept --> b\n\n tail\n\n```\n<!-- code -->\n```\n\nEnd.",
        "One.\r\nTwo.",
        "One.\n\nTwo.",
    ]


def test_a_file_is_sized_in_the_hosts_markup(site):
    path = site.write("CLAUDE.md", "Text.\n")
    entry = f"\n\nContents of {path} (project instructions, checked into the codebase):\n\nText."
    assert characters(site) == 230 + len(entry)


def test_paths_that_the_host_misreads_get_a_warning(site):
    ways_to_write_paths(site)
    found = site.json("instructions")["diagnostics"]
    assert [note["code"] for note in found] == ["paths_misread"] * len(UNREADABLE + UNMATCHABLE)


@pytest.mark.parametrize(("text", "lines"), [("x\n" * 300, 200), (("y" * 999 + "\n") * 40, 25)])
def test_long_memory_is_cut_at_a_line(site, text, lines):
    remember(site, "/repo", text)
    (file,) = site.workspace().view.instructions.files
    assert file.text.split("\n") == text.split("\n")[:lines]
    assert codes(site.json("instructions")) == ["body_cut"]


def test_a_skill_below_arrives_later_unless_git_ignores_it(site):
    site.write(".gitignore", "built\n")
    site.skill("a", root="pkg/.claude/skills")
    site.skill("b", root="built/.claude/skills")
    (later,) = site.workspace().inspect("a").diagnostics
    (never,) = site.workspace().inspect("b").diagnostics
    assert later.message == f"Claude Code adds this skill once a file in {site.path('pkg')} is read"
    assert never.message.endswith(f"git ignores {site.path('built')}")


@pytest.mark.hosts
def test_the_real_host_adds_a_skill_below_unless_git_ignores_it(site, server):
    site.write(".gitignore", "built\n")
    folders = ("pkg", "built")
    for folder in folders:
        site.skill(folder, root=f"{folder}/.claude/skills")
    reads = [("Read", {"file_path": str(site.write(f"{name}/f", "x"))}) for name in folders]
    first, second = ClaudeCode(site, server).offer().turn(reads)
    assert re.findall(r"About (pkg|built)\.", all_text(first)) == []
    assert re.findall(r"About (pkg|built)\.", all_text(second)) == ["pkg"]


def test_an_agents_file_in_another_tools_folder_gets_no_advice(site):
    site.host = "claude-code"
    for name in ("CLAUDE.md", ".codex/AGENTS.md", "web/AGENTS.md"):
        site.write(name, f"Text of {name}.\n")
    notes = later_instructions(site.workspace()).diagnostics
    assert [note.path for note in notes] == [str(site.path("web/AGENTS.md"))]
