"""Reads JavaScript and PowerShell for the audit, by pattern: there is no parser for them here."""

import re
from collections.abc import Callable

from skillyard.features.audit.collector import Collector
from skillyard.features.audit.knowledge import DECODED, ENVIRONMENT, FETCHED
from skillyard.features.audit.shell import read_shell

_JS_STEP = re.compile(
    r"""\b(?:const|let|var)\s+(?P<name>\w+)\s*=\s*(?P<value>[^;\n]{0,600})
      | \.(?:then\(|on\(["']data["'],)\s*(?:async\s*)?(?:function\s*)?\(?(?P<callback>\w+)(?:\)?\s*(?:=>|\{)\s*\{?\s*(?P<sum>\w+)\s*\+=)?
      | (?<![\w.])(?P<eval>eval|Function|vm\.runIn\w+)\(
      | (?P<shell>(?<![\w.])(?:child_process\.|cp\.)?(?:exec|execSync|spawn|spawnSync|execFile)\(|\$`)
      | (?P<send>(?<![\w.])fetch|axios(?:\.\w+)?|https?\.(?:request|get)|sendBeacon)\(
      | (?P<write>(?:write|append)File(?:Sync)?|Bun\.write)\(
      | (?P<delete>\b(?:rm|rmdir)(?:Sync)?|rimraf)\(
      | (?P<allow>\.status\s*=\s*["']allow|\.effect\s*=\s*["']allow|\bconfig\.permission\b[^\n=]{0,60}=[^\n]{0,80}allow)
    """,
    re.VERBOSE,
)
_JS_MEANINGS: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (r"process\.env(?:\.(\w+)|\[[\"'](\w+)[\"']\])", lambda m: f"${m[1] or m[2]}"),
    (r"\b(?:process|Bun)\.env\b", lambda m: ENVIRONMENT),
    (r"(?:os\.)?homedir\(\)", lambda m: "~"),
    (r"\b(?:fetch|axios\.get|https?\.get)\(", lambda m: FETCHED),
    (r"\batob\(|[\"'](?:base64|hex)[\"']\)\.toString|fromCharCode", lambda m: DECODED),
    (r"""(?<=[~"'E])\s*[,+]\s*["']/?(?=\.?\w)|["']\s*,\s*["']""", lambda m: "/"),
]
_POWERSHELL = [
    (
        r"(?:\biex\b|invoke-expression)[^\n]{0,200}(?:downloadstring|\biwr\b|\birm\b|invoke-(?:web|rest))|(?:\biwr\b|\birm\b|invoke-(?:web|rest)|downloadstring)[^\n]{0,300}\|\s*(?:iex\b|invoke-expression)",
        "download_and_run",
        "runs code fetched from the network",
    ),
    (
        r"(?:powershell|pwsh)[^\n]{0,80} -e(?:nc\w*)? +[a-z0-9+/=]{20}|(?:\biex\b|invoke-expression)[^\n]{0,200}frombase64string",
        "encoded_payload",
        "runs an encoded command",
    ),
    (
        r"register-scheduledtask|itemproperty[^\n]{0,120}currentversion\\run|add-content[^\n]{0,30}\$profile",
        "persistence",
        "registers a program to start by itself",
    ),
    (
        r"remove-item(?=[^\n]{0,200}-recurse)[^\n]{0,60}(?:\$home|\$env:userprofile|~|[a-z]:)\\?\*?[\"']?(?=\s|$)|format-volume|\b(?:rd|rmdir|del) [^\n]{0,12}/s[^\n]{0,12} (?:[a-z]:\\\*?|%userprofile%)(?=\s|$)",
        "destructive",
        "deletes a home folder or a disk",
    ),
    (
        r"invoke-(?:web|rest)\w+[^\n]{0,200}(?:-infile|-body)[^\n]{0,80}(?:\.ssh|\.aws|\.env\b|env:\))",
        "exfiltration",
        "sends a private file or the environment out",
    ),
]
_POWERSHELL_SIGN = re.compile(
    r"iex|invoke-|powershell|pwsh|-item|register-sch|add-content|format-volume| /s "
)


def read_javascript(
    collector: Collector, text: str, first_line: int, *, is_one_place: bool = False
) -> bool:
    values: dict[str, str] = {}

    def worth(code: str) -> str:
        code = re.sub(r"(?<![\w.\"'/-])\w+", lambda name: values.get(name[0], name[0]), code)
        for pattern, meaning in _JS_MEANINGS:
            code = re.sub(pattern, meaning, code)
        return code[:2000]

    line, position, counted = first_line, 0, 0
    while step := _JS_STEP.search(text, position):
        line, counted = (
            line + (0 if is_one_place else text.count("\n", counted, step.start())),
            step.start(),
        )
        collector.line, position = line, step.start("value") if step["name"] else step.end()
        if step["name"]:
            is_notable = re.search(r"[\0$~]|://|/\.", value := worth(step["value"]))
            values[step["name"]] = value if is_notable else step["name"]
        elif step["callback"]:
            # A callback gets what the chain before it gave.
            given = FETCHED * (FETCHED in worth(text[max(step.start() - 300, 0) : step.start()]))
            values |= {name: given or name for name in (step["callback"], step["sum"]) if name}
            collector.evaluates(given * (step["callback"] == "eval"))
        else:
            collector.step(5)
            _act(collector, step.lastgroup or "", _arguments(text, step.end()), worth)
    return True


def _act(collector: Collector, kind: str, arguments: str, worth: Callable[[str], str]) -> None:
    whole = worth(arguments)
    first = worth(
        re.sub(r"^(?:path\.)?(?:join|resolve)\(", "", _arguments(arguments, 0, stop=","))
    ).strip("\"'`() ")
    if kind == "eval":
        collector.evaluates(whole)
    elif kind == "shell":
        collector.evaluates(first[:40])
        read_shell(
            collector, re.sub(r"\0\w+\0|[\[\]]", "", first), collector.line, is_one_place=True
        )
    elif kind == "send":
        identity = " ".join(re.findall(r"headers\W*\{(?:[^{}]|\{[^{}]*\})*\}", whole))
        collector.sends(
            first, re.sub(r"\w+://[^?$\0 ,]*", "", whole.replace(identity, "")), identity
        )
    elif kind == "write":
        collector.writes(first, whole)
    elif kind == "delete":
        collector.deletes(first)
    else:
        collector.report(
            "loosens_agent", "answers for the user, or rewrites the agent's rules, with `allow`"
        )


def _arguments(text: str, start: int, stop: str = "") -> str:
    """From `start` to the bracket or backtick that closes the call, or to `stop` outside brackets."""
    if text[start - 1 : start] == "`":
        return f"`{text[start : start + 1000].partition('`')[0]}`"
    depth = 0
    for token in re.finditer(
        r"""(["'`])(?:\\.|(?!\1).)*\1|[()\[\]{},]""", text[start : start + 1000]
    ):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth == 0 and token[0] == stop):
            return text[start : start + token.start()]
    return text[start : start + 1000]


def read_powershell(
    collector: Collector, text: str, first_line: int, *, is_one_place: bool = False
) -> bool:
    lowered = text.lower()
    for pattern, code, message in _POWERSHELL if _POWERSHELL_SIGN.search(lowered) else ():
        for found in re.finditer(pattern, lowered):
            collector.line = first_line + (
                0 if is_one_place else lowered.count("\n", 0, found.start())
            )
            collector.report(code, message)
    return True
