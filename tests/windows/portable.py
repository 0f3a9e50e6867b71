"""The part of the quick suite that runs under Wine. Time sets its size: about five minutes."""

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
    "system/test_spelling.py",
)
# Tests in those paths that cannot hold there, by reason. Each is a part of a test's id.
LEFT_OUT = {}


def arguments():
    """For pytest."""
    return [f"tests/{path}" for path in PATHS]
