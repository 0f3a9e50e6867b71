"""The part of the quick suite that runs under Wine. Time sets its size."""

PATHS = (
    "windows",
    "core/test_inspection.py",
    "features/audit/test_set_up.py",
    "features/check/test_check.py",
    "features/check/test_items.py",
    "features/cost/test_cost.py",
    "features/publish/test_publish.py",
    "features/search",
    "features/share/test_lifecycle.py",
    "features/share/test_set_ups.py",
    "features/switch/test_many.py",
    "features/switch/test_rules.py",
    "features/sync/test_lifecycle.py",
    "features/sync/test_skills.py",
    "features/sync/test_subagents.py",
    "hosts/claude_code/test_causes.py",
    "hosts/claude_code/test_scenarios.py",
    "hosts/codex/test_catalog.py",
    "hosts/codex/test_hooks.py",
    "hosts/codex/test_servers.py",
    "hosts/copilot/test_scenes.py",
    "hosts/gemini/test_items.py",
    "hosts/opencode/test_items.py",
    "hosts/pi/test_items.py",
    "hosts/pi/test_switching.py",
    "hosts/test_cases.py",
    "system/test_cache.py",
    "system/test_parallel.py",
    "system/test_spelling.py",
    "system/test_spool.py",
)
_CASE = "hosts/test_cases.py::test_the_command_gives_the_recorded_answer"
# Tests in those paths that cannot hold there, by reason. Each is the start of a test's id.
LEFT_OUT = {
    "it needs git's history, or a checkout": (
        "core/test_inspection.py::test_why_a_skill_is_not_loaded[v1-/.agents/skills/lost/SKILL.md",
        "features/share/test_lifecycle.py::test_a_pinned_commit_stays",
        "features/share/test_lifecycle.py::test_an_edit_survives_an_update_and_a_rollback[True]",
        "features/share/test_lifecycle.py::test_install_gives_the_locked_commit",
        "features/share/test_lifecycle.py::test_the_skills_clis_lock_is_adopted_at_the_commit",
    ),
    "it needs bash": (f"{_CASE}[v1/expand-shell]", f"{_CASE}[v2/expand-shell]"),
    "it expects a printed path to have `/`": (
        "features/switch/test_rules.py::test_the_whole_text",
        "features/sync/test_lifecycle.py::test_the_text_",
        "hosts/gemini/test_items.py::test_inspect_names_the_line_that_switches",
        f"{_CASE}[pi/prompts]",
    ),
    "it was recorded where case counts, in names and in OpenCode's rules": (
        f"{_CASE}[v1/discovery-file-name-case]",
        f"{_CASE}[v1/instructions-claude-fallback]",
        f"{_CASE}[v1/permission-wildcard-syntax]",
        f"{_CASE}[v2/catalog-sort-order]",
        f"{_CASE}[v2/instructions-no-claude-fallback]",
        f"{_CASE}[v2/permission-action-wildcard]",
    ),
    "it was recorded where a hook's `bash` counts, and not its `powershell`": (
        "hosts/copilot/test_scenes.py::test_skillyard_gives_the_recorded_answer[hook_files]",
    ),
    "it makes a file that Windows cannot have": (
        "features/sync/test_lifecycle.py::test_a_name_that_not_every_system_can_have",
    ),
    "Python gives no time of a file's last change there; see docs/platforms.md": (
        "system/test_cache.py::test_an_edit_of_the_same_size_and_time_is_noticed",
    ),
}


def arguments():
    """For pytest."""
    left_out = (f"--deselect=tests/{id}" for ids in LEFT_OUT.values() for id in ids)
    return [*(f"tests/{path}" for path in PATHS), *left_out]
