"""Rewrites the valid shell that the parser stumbles on, into shell that runs the same commands."""

import re

# ${tag:+ (at $tag)} or ${line%%[<>]*}, with no command or quote inside.
_EXPANSION = re.compile(r"""(\$\{\w+(?::?[-+=?]|[%#/]))((?:[^{}`"'$\n]|\$\w|\$\{\w+\})*+\})""")
_PLAINER = {
    r"\b\d+#(?=\$)": "",  # $((10#$month))
    r"(?<=\d)<>": ">",  # exec 3<>file
    r"(?<= )\\[<>](?= )": "=",  # [ "$a" \< "$b" ]
    r"(?<= )\\[()] ": "",  # [ \( -n "$a" \) ]
    r"""( >>? ?[^\s;|&<>()]+)( <<< ?(?:"[^"\n]*"|[\w$]+))""": r"\2\1",  # cat >out <<<"$a"
    r"\$\(< ?(?=[\w.\"$/~])": "$(cat ",  # $(< file)
    r"(?<= [=!]= )--+(?=[$*])": "_",  # [[ $text == ---* ]]
    r" 2>/dev/null(?= \|\|)": "",  # a=$(date) 2>/dev/null || a=
    r"\b(exec )\{\w+\}(?=[<>])": r"\g<1>9",  # exec {fd}>file
}


def respelled(script: str) -> str:
    """Each command stays on its line."""
    for pattern, replacement in _PLAINER.items():
        script = re.sub(pattern, replacement, script)
    return _EXPANSION.sub(_without_punctuation, script)


def _without_punctuation(expansion: re.Match[str]) -> str:
    opening, value = expansion.groups()
    if re.search(r"[<>]\(", value):
        return expansion[0]  # <(...) runs a command.
    return opening + re.sub(r"[();|&<>]", "_", value)
