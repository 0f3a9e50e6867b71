"""The shapes that both OpenCode versions know."""

from skillyard.formats.shapes import (
    BOOLEAN,
    NUMBER,
    OBJECT,
    POSITIVE,
    TEXT,
    Shape,
    either,
    list_of,
    map_of,
    matching,
    one_of,
    record,
)

EFFECT = one_of("allow", "ask", "deny")
MODE = one_of("subagent", "primary", "all")
HEX_COLOUR = matching("#[0-9a-fA-F]{6}", "a colour like `#44aa88`")
MODEL = either(
    matching("[^/#]+/[^#]+(#[^#]+)?", "`provider/model`"),
    record("providerID", "model", providerID=TEXT, model=TEXT, variant=TEXT),
)


def _is_name_with_options(value: object) -> bool:
    if not isinstance(value, list) or len(value) != 2:
        return False
    name, options = value
    return TEXT.accepts(name) and OBJECT.accepts(options)


PLUGIN = either(TEXT, Shape("`[name, options]`", _is_name_with_options))


def permission(*without_patterns: str) -> Shape:
    rule = either(EFFECT, map_of(EFFECT))
    return either(EFFECT, map_of(rule, **dict.fromkeys(without_patterns, EFFECT)))


def v1_agent(rules: Shape) -> Shape:
    themed = one_of("primary", "secondary", "accent", "success", "warning", "error", "info")
    return record(
        **dict.fromkeys(["model", "variant", "prompt", "description"], TEXT),
        temperature=NUMBER,
        top_p=NUMBER,
        tools=map_of(BOOLEAN),
        disable=BOOLEAN,
        mode=MODE,
        hidden=BOOLEAN,
        options=OBJECT,
        color=either(HEX_COLOUR, themed),
        steps=POSITIVE,
        maxSteps=POSITIVE,
        permission=rules,
    )


V1_COMMAND = record(
    "template",
    **dict.fromkeys(["template", "description", "agent", "model", "variant"], TEXT),
    subtask=BOOLEAN,
)
V2_RULE = record("action", "resource", "effect", action=TEXT, resource=TEXT, effect=EFFECT)
V2_AGENT = record(
    model=MODEL,
    request=record(headers=map_of(TEXT), body=OBJECT),
    system=TEXT,
    description=TEXT,
    mode=MODE,
    hidden=BOOLEAN,
    color=HEX_COLOUR,
    steps=POSITIVE,
    disabled=BOOLEAN,
    permissions=list_of(V2_RULE),
)
V2_COMMAND = record(
    "template",
    **dict.fromkeys(["template", "description", "agent"], TEXT),
    model=MODEL,
    subagent=BOOLEAN,
    subtask=BOOLEAN,
)
