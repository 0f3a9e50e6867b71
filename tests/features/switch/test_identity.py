"""Disable, then enable in any order, gives back every byte."""

import json
from random import Random

import pytest

from skillyard import SkillyardError, disable, enable
from skillyard.formats.jsonc_edits import is_strict


def random_settings(random, host):
    patterns = {
        p: random.choice(["allow", "ask"])
        for p in random.sample(["a", "b", "*", "7", "?"], random.randint(0, 3))
    }
    tools = {
        "skill": random.choice([patterns, patterns, "ask"]),
        "*": "allow",
        "bash": {"git *": "ask"},
    }
    options = {
        "permission": random.choice(
            ["ask", dict(random.sample(list(tools.items()), random.randint(0, 3)))]
        ),
        "tools": {"skill": True},
        "username": "caf\u00e9 // not a comment",
        "instructions": ["a.md", "b.md"][: random.randint(0, 2)],
    }
    if host == "opencode-v2":
        options["permissions"] = [
            {"action": "skill", "resource": p, "effect": e} for p, e in patterns.items()
        ]
    return dict(random.sample(list(options.items()), random.randint(0, 3)))


def written(value, random, unit, is_loose, indent=""):
    """JSON in one of the layouts that people use."""
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    keys = (
        [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    )
    items = value.values() if isinstance(value, dict) else value
    members = [
        key + written(item, random, unit, is_loose, indent + unit)
        for key, item in zip(keys, items, strict=True)
    ]
    opener, closer = "{}" if isinstance(value, dict) else "[]"
    trailing = "," * (is_loose and bool(members) and random.random() < 0.4)
    if random.random() < 0.35:
        pad = random.choice(["", " ", " /* c */ " * is_loose])
        return opener + pad + random.choice([", ", ","]).join(members) + trailing + pad + closer
    lines = [
        f"\n{indent}{unit}{member}{',' if number < len(members) else trailing}"
        + " // c" * (is_loose and random.random() < 0.3)
        for number, member in enumerate(members, start=1)
    ]
    return (
        opener
        + "".join(lines)
        + random.choice(["", "", "\n", "\n// end" * is_loose])
        + f"\n{indent}{closer}"
    )


@pytest.mark.parametrize("seed", range(6))
def test_disable_then_enable_is_the_identity(either, seed):
    random = Random(seed)
    for _ in range(25):
        is_loose = random.random() < 0.5
        text = written(
            random_settings(random, either.host), random, random.choice(["  ", "\t"]), is_loose
        )
        text = random.choice(["", "\ufeff"]) + text + random.choice(["", "\n"])
        text = text.replace("\n", random.choice(["\n", "\r\n"]))
        path = either.write("~/.config/opencode/opencode.json", text)
        workspace, ids = either.workspace(), random.sample(["a", "b", "7"], random.randint(1, 3))
        for id in ids:
            [outcome] = disable(workspace, id, effect=random.choice(["deny", "ask"])).skills
            assert outcome.effect != "allow", text
        changed = path.read_bytes().decode()
        assert is_strict(changed) == is_strict(text), text
        assert "\r" not in text or "\n" not in changed.replace("\r\n", "")
        for id in random.sample(ids, len(ids)):
            try:
                enable(workspace, id)
            except SkillyardError as error:
                assert error.code == "unverifiable_origin", "only a rule of the user's own stays"
        assert path.read_bytes().decode() == text
