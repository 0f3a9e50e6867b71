"""Values go into a config and out again, in any order, and leave every byte as it was."""

from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from skillyard.core.changes.change import Change
from skillyard.core.lock_keys import VALUE
from skillyard.features.share.value_slot import Value, as_files
from skillyard.hosts.folders import shelves_by_host
from skillyard.system.environment import Environment

CONFIGS = [
    None,
    "{}",
    '{"permission": "allow"}',
    '{"permission": {}}',
    '{"permission": {"bash": "allow", "read": {}}}\n',
    '{ "permission": { "bash": { "*": "allow", "git push": "deny" } } }',
    '\ufeff{\r\n\t// Mine.\r\n\t"permission": {\r\n\t\t"bash": {"x": "deny",}, // So.\r\n\t},\r\n}',
    '{\n  "permission": {\n    "bash": {\n      // No.\n      "git rm": "deny"\n    }\n  }\n}\n',
]
NAMES = ["bash/git *", "bash/rm -rf /", "bash/* -f", "read/.env", "webfetch"]
RULES = st.dictionaries(st.sampled_from(NAMES), st.sampled_from(["ask", "deny"]), min_size=1)


@given(st.sampled_from(CONFIGS), RULES, st.randoms())
def test_every_byte_comes_back(config, rules, random):
    with TemporaryDirectory() as folder:
        environment = Environment.capture(folder, {"HOME": folder})
        change = Change(environment, environment.project)
        shelf = shelves_by_host(environment, globally=False)[None].values["rules"]
        change.write_text(shelf.paths[-1], config)
        for name, effect in rules.items():
            Value(change, shelf, name).write(as_files(effect))
        for name in random.sample(list(rules), len(rules)):
            assert Value(change, shelf, name).read([VALUE]) == as_files(rules[name])
            Value(change, shelf, name).write({VALUE: None})
        assert change.read_text(shelf.paths[-1]) == config
