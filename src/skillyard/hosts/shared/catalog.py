"""The catalog entry that the SKILL.md specification suggests."""


def xml_entry(id: str, name: str, description: str, location: str) -> str:
    return (
        f"  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n"
        f"    <location>{location}</location>\n  </skill>\n"
    )
