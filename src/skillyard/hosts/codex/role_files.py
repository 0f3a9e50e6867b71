"""One subagent's TOML file: a whole config, with a name and a description added."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from skillyard import limits
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, LimitError, Place, did_you_mean
from skillyard.formats.shapes import TEXT, TEXTS, faults, record
from skillyard.formats.toml import parse_placed_toml
from skillyard.formats.tree import Map
from skillyard.hosts.codex.encoding import decoded
from skillyard.hosts.codex.shapes import config_faults, transport_faults
from skillyard.hosts.shared.remembering import remembered
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

_OWN = record(name=TEXT, description=TEXT, nickname_candidates=TEXTS)
_NICKNAME = r"[A-Za-z0-9 _-]+"
# A config.toml may have other keys, but here any other key costs the subagent.
_CONFIG_KEYS = """
    agents allow_login_shell allow_symlinked_codex_home analytics approval_policy
    approvals_reviewer apps apps_mcp_product_sku audio auto_review
    background_terminal_max_timeout browser_use chatgpt_base_url check_for_update_on_startup
    cli_auth_credentials_store cloud code_mode compact_prompt computer_use daybreak
    default_permissions desktop developer_instructions disable_paste_burst
    experimental_compact_prompt_file experimental_realtime_start_instructions
    experimental_realtime_webrtc_call_base_url experimental_realtime_ws_backend_prompt
    experimental_realtime_ws_base_url experimental_realtime_ws_model
    experimental_realtime_ws_startup_context experimental_thread_store
    experimental_thread_store_endpoint experimental_use_unified_exec_tool features feedback
    file_opener forced_chatgpt_workspace_id forced_login_method ghost_snapshot goals
    hide_agent_reasoning history hooks include_apps_instructions
    include_collaboration_mode_instructions include_environment_context
    include_environment_context_time include_permissions_instructions instructions
    js_repl_node_module_dirs js_repl_node_path log_dir marketplaces mcp_enterprise_managed_auth
    mcp_oauth_callback_port mcp_oauth_callback_url mcp_oauth_credentials_store
    mcp_optional_startup_grace_ms mcp_servers memories model model_auto_compact_token_limit
    model_auto_compact_token_limit_scope model_catalog_json model_context_window
    model_instructions_file model_post_turn_compact_threshold_percent model_provider
    model_providers model_reasoning_effort model_reasoning_summary model_verbosity notice notify
    openai_base_url orchestrator oss_provider otel permissions personality
    plan_mode_reasoning_effort plugins profile profiles project_doc_fallback_filenames
    project_doc_max_bytes project_root_markers projects realtime responses
    responses_api_metadata review_model rollout_trace sandbox_mode sandbox_workspace_write
    service_tier shell_environment_policy show_raw_agent_reasoning skills sqlite_home
    suppress_unstable_features_warning thread_unload_delay_secs tool_output_token_limit
    tool_suggest tools tui web_search windows
"""


class RoleFile(NamedTuple):
    """What the host takes from a file. The cache holds it as a plain tuple."""

    name: str = ""
    description: str | None = None
    has_instructions: bool = False
    model: str | None = None
    effort: str | None = None
    # The code, message, line and help of what keeps the host from using the file.
    fault: tuple[str, str, int | None, str | None] | None = None

    def require_sound(self, path: str) -> None:
        if self.fault:
            code, message, line, help = self.fault
            if code == "limit_exceeded":
                raise LimitError(message, Place(path, line))
            raise FileError(code, message, Place(path, line), help)


def read_role_files(paths: Sequence[str], reader: ConfigReader) -> dict[str, RoleFile]:
    """On the disk, only the files that changed are parsed."""
    files = reader.environment.files

    def parse(stamps: Stamps, earlier: dict[str, Any] | None) -> dict[str, Any]:
        found = {}
        for path in paths:
            if earlier and path in earlier and stamps.is_unchanged(path):
                found[path] = earlier[path]
            else:
                found[path] = tuple(_read(path, files, stamps))
        return found

    found = remembered(reader, "codex roles", paths, parse)
    return {path: RoleFile(*fields) for path, fields in found.items()}


def require_wording(role: Map) -> None:
    """A role in a config and one in a file have these fields alike. Raises FileError."""
    for key in ("description", "developer_instructions"):
        if key in role and not str(role[key]).strip():
            raise FileError("field_missing", f"`{key}` is blank", role.place(key), "fill it in")
    if "nickname_candidates" not in role:
        return
    names = [name.strip() for name in role["nickname_candidates"]]
    are_plain = all(re.fullmatch(_NICKNAME, name) for name in names)
    if not (names and are_plain and len(set(names)) == len(names)):
        problem = "`nickname_candidates` must be distinct names of ASCII letters and digits"
        raise FileError("field_type", problem, role.place("nickname_candidates"), "correct it")


def _read(path: str, files: Files, stamps: Stamps) -> RoleFile:
    role = Map()
    try:
        text = decoded(files.read(path, limits.CONFIG_BYTES, stamps), path)
        role = parse_placed_toml(text, path)
        _require_sound(role, path)
    except FileError as error:
        name = role.get("name")
        fault = (error.code, error.message, error.place.line, error.help)
        return RoleFile(name.strip() if isinstance(name, str) else "", fault=fault)
    return RoleFile(
        name=role.get("name", "").strip(),
        description=role.get("description", "").strip() or None,
        has_instructions="developer_instructions" in role,
        model=role.get("model"),
        effort=role.get("model_reasoning_effort"),
    )


def _require_sound(role: Map, path: str) -> None:
    known = [*_OWN.fields, *_CONFIG_KEYS.split()]
    for key in role:
        if key not in known:
            help = did_you_mean(key, known) or "delete it"
            raise FileError("field_type", f"Codex has no setting `{key}`", role.place(key), help)
    errors = faults(role, _OWN, Place(path, 1)) or config_faults(role, path)
    if errors := errors or list(transport_faults(role.section("mcp_servers"))):
        raise errors[0]
    require_wording(role)
