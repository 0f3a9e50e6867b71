import pytest

from skillyard import check

WHEN = "Use when you deploy."
CODES = ("import_dead", "link_dead", "link_as_text", "path_stale", "script_stale", "target_stale")


@pytest.fixture
def project(site):
    site.repository("/repo")
    site.write("server/api/routes.ts")
    site.write("packages/web/src/lib/db.ts")
    site.write("package.json", {"scripts": {"build": "tsc", "test": "vitest"}})
    site.write("packages/web/package.json", {"name": "@acme/web", "scripts": {"dev": "vite"}})
    site.write("Makefile", "lint fmt: deps\n\truff\nrun-%:\n\techo\n")
    site.write(".gitignore", "cache/\n*.gen.ts\n")
    return site


def findings(site):
    return [found for found in check(site.workspace()).diagnostics if found.code in CODES]


def named(site):
    return [(found.code, found.message.split("`")[1]) for found in findings(site)]


def commit(site):
    site.git("add", "-A")
    site.git("commit", "-q", "-m", "Change")
    return site.git("rev-parse", "HEAD")[:7]


@pytest.mark.parametrize(
    ("text", "code", "name"),
    [
        ("Handlers are in `server/api/handlers/`.", "path_stale", "server/api/handlers/"),
        ("Start at `server/main.ts:12`.", "path_stale", "server/main.ts"),
        ("Read `docs/design.md`.", "path_stale", "docs/design.md"),
        ("```sh\n$ node server/seed.js --all\n```", "path_stale", "server/seed.js"),
        ("See [the design](docs/design.md).", "link_dead", "docs/design.md"),
        ("Run `npm run deploy`.", "script_stale", "deploy"),
        ("Run `CI=1 yarn test:e2e`.", "script_stale", "test:e2e"),
        ("Run `pnpm run --filter @acme/web build`.", "script_stale", "build"),
        ("```\nmake lint && make release # Ship\n```", "target_stale", "release"),
    ],
)
def test_what_is_missing_is_named(project, text, code, name):
    project.write("AGENTS.md", text)
    assert named(project) == [(code, name)]


@pytest.mark.parametrize(
    "text",
    [
        "See `api/routes.ts`, `src/lib/db` and `./lib/db.js`.",
        "Prefer `async/await`, `server/client` and `@acme/web/x.js`.",
        "See `server/cache/`, `server/api/types.gen.ts` and `server/dist/main.js`.",
        "See `server/<area>/x.ts`, `server/*.ts` and `server/my-feature.ts`.",
        "Create `server/api/users.ts`.",
        "Write these:\n\n- `server/api/users.ts`",
        "One file each, e.g. `server/api/users.ts`.",
        "Never use `server/api/v1.ts`.",
        "新建 `server/api/users.ts`",
        "```\nserver/api/users.ts\n├── server/api/teams.ts\n```",
        "```sh\ntsc --out server/main.js\n```",
        "```python\nopen('server/main.py')\n```",
        "See [issues](../../issues) and [the cache](server/cache/index.md).",
        "Run `pnpm dev`, `pnpm --filter web dev`, `pnpm vitest`, `bun test` and `yarn install`.",
        "Run `npm run lint --if-present` and `npm run <script>`.",
        "```sh\ncd ../other\nnpm run deploy\n```",
        "Run `make fmt`, `make run-web`, `make -C ../other all` and `make sure`.",
    ],
)
def test_what_may_be_right_is_left_alone(project, text):
    project.write("AGENTS.md", text)
    assert named(project) == []


def test_a_makefile_that_is_not_read_may_have_any_target(project):
    project.write("Makefile", "include ../shared.mk\n")
    project.write("AGENTS.md", "Run `make release`.")
    assert named(project) == []


def test_a_repository_needs_no_commit(site):
    site.write("server/api/routes.ts")
    site.write("AGENTS.md", "Handlers are in `server/api/handlers/`.")
    site.git("init", "-q")
    assert named(site) == [("path_stale", "server/api/handlers/")]


def test_a_nested_file_starts_at_its_own_folder(project):
    path = project.write("server/AGENTS.md", "# Server\n\n`api/routes.ts` calls `api/auth.ts`.")
    assert [(found.path, found.line) for found in findings(project)] == [(str(path), 3)]
    assert named(project) == [("path_stale", "api/auth.ts")]


def test_history_says_where_a_path_went(project):
    project.write("server/jobs/mail.ts", "Sends the mail.")
    project.write("server/cron.ts", "Ticks.")
    commit(project)
    project.git("mv", "server/jobs", "server/tasks")
    project.git("rm", "-q", "server/cron.ts")
    last = commit(project)
    project.write("AGENTS.md", "Add jobs to `server/jobs/`.\n\nSee `server/cron.ts`.")
    assert [found.help for found in findings(project)] == [
        f"commit {last} moved it to `server/tasks`",
        f"commit {last} removed it; correct the text",
    ]
    project.write("AGENTS.md", "It looks in:\n\n1. `server/tasks`\n2. `server/jobs`")
    assert named(project) == []


def test_only_the_letter_case_differs(project):
    if project.path("MAKEFILE").exists():
        pytest.skip("this disk ignores letter case")
    project.write("AGENTS.md", "Use `server/api/Routes.ts` when you route.")
    (found,) = findings(project)
    assert found.help == "the letter case differs: it is `server/api/routes.ts`"


def test_what_a_sparse_checkout_leaves_out_is_not_stale(project):
    project.write("server/jobs/mail.ts")
    project.write("AGENTS.md", "See `server/jobs/mail.ts` and [jobs](server/jobs).")
    commit(project)
    project.git("sparse-checkout", "set", "server/api")
    assert named(project) == []


def test_a_skill_is_held_to_the_project_only_if_it_speaks_of_it(project):
    project.skill("a", description=WHEN, body="See `server/main.ts`. Run `npm run deploy`.")
    assert named(project) == []
    body = "See `server/main.ts`, `server/api/`, `api/routes.ts` and `lib/db.ts`."
    project.skill("a", description=WHEN, body=body)
    assert named(project) == [("path_stale", "server/main.ts")]
    project.write("skills-lock.json", {"skills": {"a": {}}})
    assert named(project) == []


def test_commands_and_subagents_are_read(project):
    for name in ("command", "agent"):
        text = f"---\ndescription: Ships.\nmode: subagent\n---\nSee [this](docs/{name}.md)."
        project.write(f".opencode/{name}/ship.md", text)
    assert named(project) == [("link_dead", "docs/agent.md"), ("link_dead", "docs/command.md")]


@pytest.mark.parametrize(
    ("host", "name"),
    [("claude-code", "CLAUDE.md"), ("gemini", "GEMINI.md"), ("copilot", "AGENTS.md")],
)
def test_a_dead_import_is_told_from_other_mentions(project, host, name):
    project.host = host
    project.write("~/.gemini/trustedFolders.json", {str(project.cwd): "TRUST_FOLDER"})
    others = "Ask @someone about @acme/web, @app.route, @notes.local.md and `@docs/x.md`."
    project.write(name, f"{others}\n\n@docs/gone.md\n")
    project.write(f"server/{name}", "@api/gone.ts\n")
    assert [(found.message.split("`")[1], found.line) for found in findings(project)] == [
        ("@docs/gone.md", 3),
        ("@api/gone.ts", 1),
    ]


def test_a_host_without_imports_has_no_dead_one(project):
    project.write("AGENTS.md", "@docs/gone.md")
    assert named(project) == []


@pytest.mark.parametrize(
    ("name", "target", "severity"),
    [
        (".claude/skills/a", "../../.agents/skills/a", "error"),
        (".claude/skills", "../.agents/skills", "error"),
        (".claude/skills/a/SKILL.md", "../../../.agents/skills/a/SKILL.md", "error"),
        ("CLAUDE.md", "AGENTS.md", "warning"),
    ],
)
def test_a_link_checked_out_as_text(project, name, target, severity):
    project.host = "claude-code"
    project.skill("a", description=WHEN)
    project.write("AGENTS.md", "Be brief.")
    path = project.write(name, target)
    assert [(f.code, f.severity, f.path) for f in findings(project)] == [
        ("link_as_text", severity, str(path))
    ]


def test_a_link_as_text_is_no_error_where_the_skill_loads_anyway(project):
    project.skill("a", description=WHEN)
    project.write(".claude/skills/a", "../../.agents/skills/a")
    assert [(f.code, f.severity) for f in findings(project)] == [("link_as_text", "warning")]


def test_a_page_that_only_shares_an_instruction_files_name_is_left_alone(project):
    project.host = "copilot"
    project.write("docs/ja/agents.md", "See [this](ref/lifecycle.md).")
    assert named(project) == []


def test_without_git_a_dead_link_is_still_named(project):
    project.env["PATH"] = ""
    project.write("AGENTS.md", "See [this](docs/design.md) and `server/cache/x.ts`.")
    assert named(project) == [("link_dead", "docs/design.md")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_dead_link_has_its_line_with_any_line_ends(site, newline):
    site.write("AGENTS.md", newline.join(["# Guide", "", "See [it](docs/gone.md).", ""]))
    [found] = site.json("check")["diagnostics"]
    assert (found["code"], found["line"]) == ("link_dead", 3)
