"""What OpenCode v1 demands of a config file. Any departure keeps it from starting."""

from skillyard.formats.shapes import (
    ANYTHING,
    BOOLEAN,
    COUNT,
    NUMBER,
    OBJECT,
    POSITIVE,
    TEXT,
    TEXTS,
    either,
    list_of,
    map_of,
    one_of,
    record,
)
from skillyard.hosts.opencode.schema import MODEL, PLUGIN, V1_COMMAND, permission, v1_agent

PERMISSION = permission("todowrite", "question", "webfetch", "websearch", "doom_loop")
AGENT = v1_agent(PERMISSION)

_TIMEOUT = either(POSITIVE, one_of(False))
_COST = dict.fromkeys(("input", "output", "cache_read", "cache_write"), NUMBER)
_MEDIA = list_of(one_of("text", "audio", "image", "video", "pdf"))
_MODEL_ENTRY = record(
    **dict.fromkeys(["id", "name", "family", "release_date"], TEXT),
    **dict.fromkeys(["attachment", "reasoning", "temperature", "tool_call"], BOOLEAN),
    experimental=BOOLEAN,
    cost=record("input", "output", **_COST),
    limit=record("context", "output", context=NUMBER, input=NUMBER, output=NUMBER),
    modalities=record(input=_MEDIA, output=_MEDIA),
    status=one_of("alpha", "beta", "deprecated", "active"),
    provider=record(npm=TEXT, api=TEXT),
    options=OBJECT,
    headers=map_of(TEXT),
    variants=map_of(record(disabled=BOOLEAN)),
)
_PROVIDER = record(
    **dict.fromkeys(["api", "name", "id", "npm"], TEXT),
    **dict.fromkeys(["env", "whitelist", "blacklist"], TEXTS),
    options=record(
        **dict.fromkeys(["apiKey", "baseURL", "enterpriseUrl"], TEXT),
        **dict.fromkeys(["timeout", "headerTimeout", "chunkTimeout"], _TIMEOUT),
        setCacheKey=BOOLEAN,
    ),
    models=map_of(_MODEL_ENTRY),
)
_SWITCHED = {"enabled": BOOLEAN, "timeout": either(POSITIVE, OBJECT)}
_MCP_SERVER = either(
    record(
        *("type", "command"),
        type=one_of("local"),
        command=TEXTS,
        cwd=TEXT,
        environment=map_of(TEXT),
        **_SWITCHED,
    ),
    record(
        *("type", "url"),
        type=one_of("remote"),
        url=TEXT,
        headers=map_of(TEXT),
        oauth=either(OBJECT, one_of(False)),
        **_SWITCHED,
    ),
    record("enabled", enabled=BOOLEAN),
)
_PROGRAM = {"disabled": BOOLEAN, "command": TEXTS, "extensions": TEXTS}
_LANGUAGE_SERVER = either(
    record("disabled", disabled=one_of(True)),
    record("command", env=map_of(TEXT), initialization=OBJECT, **_PROGRAM),
)
_REFERENCES = map_of(either(TEXT, record("repository", repository=TEXT), record("path", path=TEXT)))
_POLICY = record(
    *("action", "resource", "effect"),
    action=one_of("provider.use"),
    resource=TEXT,
    effect=one_of("allow", "deny"),
)

CONFIG = record(
    **dict.fromkeys(["$schema", "shell", "small_model", "default_agent", "username"], TEXT),
    **dict.fromkeys(["disabled_providers", "enabled_providers", "instructions"], TEXTS),
    **dict.fromkeys(["snapshot", "autoshare"], BOOLEAN),
    **dict.fromkeys(["reference", "references"], _REFERENCES),
    **dict.fromkeys(["agent", "mode"], map_of(AGENT)),
    model=either(TEXT, MODEL),
    logLevel=one_of("DEBUG", "INFO", "WARN", "ERROR"),
    server=record(port=POSITIVE, hostname=TEXT, mdns=BOOLEAN, mdnsDomain=TEXT, cors=TEXTS),
    command=map_of(V1_COMMAND),
    skills=either(record(paths=TEXTS, urls=TEXTS), TEXTS),
    watcher=record(ignore=TEXTS),
    plugin=list_of(PLUGIN),
    share=one_of("manual", "auto", "disabled"),
    autoupdate=either(BOOLEAN, one_of("notify")),
    subagent_depth=COUNT,
    provider=map_of(_PROVIDER),
    mcp=map_of(_MCP_SERVER, servers=map_of(ANYTHING), timeout=OBJECT),
    formatter=either(BOOLEAN, map_of(record(environment=map_of(TEXT), **_PROGRAM))),
    lsp=either(BOOLEAN, map_of(_LANGUAGE_SERVER)),
    layout=one_of("auto", "stretch"),
    permission=PERMISSION,
    tools=map_of(BOOLEAN),
    attachment=record(
        image=record(
            auto_resize=BOOLEAN,
            **dict.fromkeys(["max_width", "max_height", "max_base64_bytes"], POSITIVE),
        )
    ),
    enterprise=record(url=TEXT),
    tool_output=record(max_lines=POSITIVE, max_bytes=POSITIVE),
    compaction=record(
        **dict.fromkeys(["auto", "prune"], BOOLEAN),
        **dict.fromkeys(["tail_turns", "preserve_recent_tokens", "reserved"], COUNT),
    ),
    experimental=record(
        **dict.fromkeys(["disable_paste_summary", "batch_tool", "openTelemetry"], BOOLEAN),
        continue_loop_on_deny=BOOLEAN,
        primary_tools=TEXTS,
        mcp_timeout=POSITIVE,
        policies=list_of(_POLICY),
    ),
)
