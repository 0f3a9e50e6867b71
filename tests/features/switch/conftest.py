import pytest


@pytest.fixture(autouse=True)
def skills(site):
    for name in ("a", "b", "7"):
        site.write(f".agents/skills/{name}/SKILL.md", f'---\nname: "{name}"\ndescription: d\n---\n')
