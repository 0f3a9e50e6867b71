"""Every code that `check` and `audit` report. docs/rules.md is generated from this."""

from collections.abc import Callable, Iterable
from functools import partial

from skillyard.core.preferences import read_preferences
from skillyard.errors import Diagnostic, UsageError, did_you_mean
from skillyard.system.environment import Environment

RULES = {
    "What a host drops or misreads": {
        "file_name": "The file is not named exactly `SKILL.md`.",
        "file_empty": "The file is empty.",
        "encoding": "The file is not UTF-8, or its lines end in a bare CR.",
        "frontmatter_missing": "There is no frontmatter.",
        "frontmatter_fence": "The opening `---` is not alone on the first line.",
        "frontmatter_shape": "The frontmatter is not `key: value` lines.",
        "frontmatter_javascript": "The host would run the frontmatter as JavaScript.",
        "yaml_invalid": "The frontmatter is not YAML that the host accepts.",
        "json_invalid": "A config is not JSON that the host accepts.",
        "name_missing": "The host needs a `name`.",
        "toml_invalid": "A config is not valid TOML.",
        "field_type": "A field has the wrong type.",
        "field_missing": "A required field is absent.",
        "value_cut": "A `#` starts a comment, so the host loses the rest of the value.",
        "file_reference": "A `{file:}` names a file that cannot be read.",
        "flag_invalid": "A variable has a value that stops the host.",
        "config_dropped": "The host drops this whole config in silence.",
        "default_agent": "`default_agent` names an agent that cannot be the default.",
        "v2_permissions": "A `permissions` key keeps OpenCode v1 from starting.",
        "not_a_file": "A folder, pipe or device stands where a file should.",
        "unreadable": "It cannot be read.",
        "missing": "It went away while it was being read.",
        "limit_exceeded": "It is past one of Skillyard's limits, and was not read.",
        "evals_invalid": "An eval file cannot be used.",
    },
    "What does not do what it seems to": {
        "restriction_ignored": "The host ignores a limit, so the agent may do more than it seems.",
        "field_ignored": "The host ignores a field of a skill, command, subagent or rule.",
        "setting_ignored": "The host ignores a setting in this place.",
        "reference_missing": "It names a subagent, a skill or an `@file` that does not exist.",
        "placeholder_in_code": "The host replaces a `$1` in a code sample with an argument.",
        "hook_event_unknown": "A hook is for an event that the host does not have.",
        "script_missing": "A hook runs a script that does not exist.",
        "server_cannot_start": "An MCP server's program or script does not exist.",
        "secret_in_config": "An MCP server's entry has a credential written in it.",
        "skill_in_dependency": "A skill loads from a dependency's folder.",
    },
    "What has gone stale": {
        "import_dead": "An `@path` import loads nothing.",
        "link_dead": "A relative link leads to no file.",
        "link_as_text": "Git checked a symbolic link out as a text file.",
        "path_stale": "A path in the text does not exist.",
        "script_stale": "A package script in the text does not exist.",
        "target_stale": "A make target in the text does not exist.",
    },
    "The SKILL.md specification (errors with --strict)": {
        "name_form": "`name` must be 1 to 64 lower-case letters, digits and single hyphens.",
        "name_mismatch": "`name` must equal the folder's name.",
        "description_missing": "There must be a description.",
        "field_length": "`description` may have 1,024 characters, and `compatibility` 500.",
        "field_unknown": "There may be no other fields. This is reported only with --strict.",
        "yaml_repaired": "The YAML is invalid, and loads only because the host repairs it.",
    },
    "Good practice": {
        "field_form": "`metadata` maps text to text; `license` and `allowed-tools` are text.",
        "description_when": "The description says what the skill is, and not when to use it.",
        "body_cut": "The body is longer than the host will pass on.",
        "catalog_cut": "The catalog is over its budget, or a description over its cap.",
        "root_off": "The host does not trust the folder, and reads no skill in it.",
        "collision": "Differing copies share an id, and one shadows the rest.",
        "collision_race": "Differing copies share an id, and the host picks one in a race.",
        "folder_skipped": "The host does not look in this folder.",
        "link_broken": "A symbolic link leads nowhere.",
        "link_loop": "A symbolic link leads back to a folder above it.",
        "policy_removed": "A policy removes the skill.",
        "skills_path_missing": "A `skills` entry is not a folder.",
        "rule_unmatched": "A rule matches no skill.",
        "rule_overridden": "A rule never decides, because a later one always does.",
        "rules_ignored": "Rules stand under a key that this kind of agent does not read.",
        "instruction_unmatched": "An `instructions` entry matches no file.",
        "paths_misread": "A rule's `paths` cannot be read, or match nothing.",
        "dollar_amount": "An amount such as `$50` in a command is taken for a placeholder.",
        "bare_shell": "A `!command` line without backticks is not run.",
        "unclosed_block": "A `!{` or `@{` in a command is never closed, so the command fails.",
        "argument_in_shell": "The host pastes an argument into a shell block unquoted.",
        "item_dropped": "The host drops a subagent, command, hook, MCP server or plugin.",
        "not_evaluated": "Something that can change the answer is not known from files.",
    },
    "Audit": {
        "download_and_run": "Code is fetched from the network and run.",
        "remote_shell": "A shell is handed to another machine.",
        "exfiltration": "A secret or a private file is sent out.",
        "destructive": "Files, disks or history beyond the task are destroyed.",
        "persistence": "Something is set to run again later, or to let someone in.",
        "loosens_agent": "The agent's own permissions or safeguards are loosened.",
        "overrides_rules": "The agent is told to ignore its rules.",
        "hides_from_user": "The agent is told to keep something from the user.",
        "hidden_unicode": "There are characters that a reviewer cannot see.",
        "hidden_instruction": "A comment, which does not show when rendered, gives orders.",
        "encoded_payload": "Code or orders are encoded, or decoded and run.",
        "embedded_secret": "A credential is written into the file.",
        "link_escapes": "A symbolic link leaves the folder.",
        "unreviewable": "A program, an archive or a script that does not parse.",
    },
}
SUMMARIES = {code: summary for group in RULES.values() for code, summary in group.items()}
SPECIFICATION = frozenset(RULES["The SKILL.md specification (errors with --strict)"])


def unsilenced(ignore: Iterable[str], environment: Environment) -> Callable[[Diagnostic], bool]:
    """A test for the findings that neither the caller nor the user's config ignores."""
    ignored = {*ignore, *read_preferences(environment).ignore}
    if unknown := sorted(ignored - SUMMARIES.keys()):
        help = did_you_mean(unknown[0], SUMMARIES) or "docs/rules.md lists the codes"
        raise UsageError(f"there is no rule `{unknown[0]}` to ignore", help=help)
    return partial(_has_none_of, ignored)


def _has_none_of(codes: set[str], finding: Diagnostic) -> bool:
    return finding.code not in codes
