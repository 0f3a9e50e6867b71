"""Set-ups whose answers are recorded. Each function writes one, and gives the lines to type."""

from tests.support.parts import write_plugin

_VARIABLES = "${CLAUDE_SKILL_DIR}|${CLAUDE_PLUGIN_ROOT}|${CLAUDE_PROJECT_DIR}|${CLAUDE_PLUGIN_DATA}"
_CLAUDE_COMMANDS = {
    "plain": "Plain.\n",
    "all": "---\ndescription: x\n---\n\n  <$ARGUMENTS>  \n\n",
    "words": "<$0|$1|$2|$3>",
    "odd": "<$ARGUMENTS[1]|$ARGUMENTS[3]|$10|$1x|$01|$1.5|$1,5|$1.|${1}|$1é|$ARGUMENTS[x]>",
    "far": "<$5>",
    "named": "---\narguments: [a, ab, 3, c]\n---\n<$a|$ab|$abc|$a[0]|$a-x|$0|$3|$c|\\$a|\\$abc>",
    "listed": "---\narguments: a b-c\n---\n<$b-c>",
    "escapes": r"<\$0|\\$0|\\\$0|\$ARGUMENTS|\$x|\$5|$$0|\${CLAUDE_PROJECT_DIR}>",
    "variables": _VARIABLES + "|$CLAUDE_PROJECT_DIR|${HOME}",
    "effort": "---\neffort: high\n---\n${CLAUDE_EFFORT}",
    "inline": "a !`echo ' x '; echo` b!`echo no` (!`echo no`)\n!`echo o; echo e >&2` !`true`",
    "fenced": "```!\necho 1\necho 2\n```\nx```! echo 3``` ```\n!`echo 4`\n```",
    "spans": "`a` !`echo x` `b !` c` !`echo y`\n`foo !`echo z` w",
    "trimmed": "!`printf '\\n \\n  x\\n\\n y  \\n'`|",
    "in-shell": "!`echo $ARGUMENTS` !`echo \"$0\" '$1' ${CLAUDE_PROJECT_DIR}`",
    "awk": "!`echo a b | awk '{print $2}'`",
    "spared": "awk -F, '{ print $1, $0 }' awk '{print $1, $NF}' awk -v x '{print $0}'",
    "fails": "a !`echo o; exit 3`",
    "answers": "!`echo a | grep b` !`test -f no` !`[ -f no ]` !`git grep nothing`",
    "and-fails": "!`grep b a.txt && echo y`",
    "mentions": '(@a.txt) @b.txt). @"c d.txt" @~/e.txt#L1 x@f.txt @none !`echo @f.txt`',
    "models-only": "---\nuser-invocable: false\n---\nX",
    "users-only": "---\ndisable-model-invocation: true\n---\nX",
    "off": "X",
    "unlisted": "X",
    "forked": "---\ncontext: fork\nagent: Explore\n---\nF $ARGUMENTS",
    "crlf": "\ufeff---\r\ndescription: x\r\n---\r\n\r\nA\r\nB\r\n",
    "bom": "\ufeff\n B",
    "broken": "---\n: [\n---\nX",
    "init": "My own.",
    "renamed": "---\nname: no-alias\npaths: src/**\n---\nX",
    "ops/page": "Page.",
    "folder/SKILL": "${CLAUDE_SKILL_DIR}",
}
_CLAUDE_ARGUMENTS = [
    '"a b" \'c d\' e\\ f g"h i"',
    "a 'b c",
    "it's a b",
    "it's a dog's life",
    "a; b | $HOME",
    r"\;\$ \_\1 \é",
    "'' b \"\" #c",
    '"a\\" b" a\\b a\\\\ \\"c',
    "a\nb\\\nc\u00a0d",
    "$1 $0 $ARGUMENTS $&",
    "!`touch ran` a!b",
]
_CLAUDE_FRAGMENTS = "L2 L2-3 L02 L4-99 L9 L0 L0-2 L2-0 L4-2 L2-L3 l2 L2x usage L2#x x#L2"


def claude_code(site):
    overrides = {"off": "off", "unlisted": "user-invocable-only"}
    chosen = {"kit@skills-dir": {"options": {"chosen": 3}}}
    site.write("~/.claude/settings.json", {"skillOverrides": overrides, "pluginConfigs": chosen})
    site.write(
        ".claude/settings.json", {"pluginConfigs": {"kit@skills-dir": {"options": {"usual": "x"}}}}
    )
    for name in ("a.txt", "b.txt", "c d.txt", "~/e.txt", "f.txt", "g.txt"):
        site.write(name, "a\n")
    for name, text in _CLAUDE_COMMANDS.items():
        site.write(f".claude/commands/{name}.md", text)
    site.write(".claude/skills/skill/SKILL.md", f"---\nname: alias\n---\n\n{_VARIABLES}\n")
    site.skill("scoped", root=".claude/skills", extra="paths: src/**\n")
    _write_kit(site, "~/.claude/skills/kit")
    names = [name.removesuffix("/SKILL").replace("/", ":") for name in _CLAUDE_COMMANDS]
    names += ["skill", "alias", "no-alias", "scoped", "page"]
    names += ["kit:go", "go", "kit:options", "kit:tool", "kit:other", "other", "tool"]
    with_arguments = ["plain", "all", "odd", "far", "named", "listed", "escapes", "skill", "forked"]
    return [
        *(f"/{name}" for name in names),
        *(f"/{name} a  b " for name in [*with_arguments, "in-shell", "spared"]),
        *(f"/words {arguments}" for arguments in _CLAUDE_ARGUMENTS),
        "/plain @g.txt !a",
        *_line_ranges(site),
    ]


def _line_ranges(site):
    """Each line has a file of its own, because the host remembers what it has read."""
    forms = [f"@FILE#{fragment}" for fragment in _CLAUDE_FRAGMENTS.split()]
    forms += ['@"FILE#L2-3"', '@"FILE"#L2', "@FILE#L1 @FILE#L3", "@FILE @FILE#L3"]
    for number, form in enumerate(forms):
        site.write(f"lines{number}.txt", "a\nb\nc\nd\ne\n")
        yield "/plain " + form.replace("FILE", f"lines{number}.txt")


def _write_kit(site, folder):
    option = {"type": "string", "title": "t", "description": "d"}
    options = {
        "chosen": option | {"type": "number"},
        "usual": option | {"default": "d"},
        "secret": option | {"sensitive": True, "default": "hunter2"},
    }
    write_plugin(site, folder, "kit", userConfig=options)
    site.write(f"{folder}/commands/go.md", _VARIABLES)
    placeholders = (f"${{user_config.{key}}}" for key in [*options, "unknown"])
    site.write(f"{folder}/commands/options.md", "|".join(placeholders))
    site.write(f"{folder}/skills/tool/SKILL.md", f"---\nname: other\n---\n{_VARIABLES}")


def write_prompt(site, path, prompt):
    return site.write(path, f"prompt = '''{prompt}'''\n")


def gemini(site):
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    own = "~/.gemini/commands"
    kit = "~/.gemini/extensions/kit"
    site.write(f"{kit}/gemini-extension.json", {"name": "kit", "version": "1"})
    for folder in (own, ".gemini/commands", f"{kit}/commands"):
        write_prompt(site, f"{folder}/same.toml", f"From {folder}.\n")
    write_prompt(site, f"{kit}/commands/help.toml", "${extensionPath} <{{args}}>")
    shell = "!{printf '<%s>' x {{args}}} !{echo {a}; exit 3}"
    shell += " !{printf 'a\\tb \\n\\n\\033[1mc\\n\\n'; echo e >&2}|!{ }|{{args}}|{{ args }}"
    write_prompt(site, f"{own}/git/my push.toml", shell)
    write_prompt(site, f"{own}/open.toml", "!{git log @{u}}")
    site.write(f"{own}/bom.toml", '\ufeffprompt = "x"\n')
    site.write(f"{own}/crlf.toml", 'prompt = """\r\na\\n\r\nb \\\r\n c\r\n"""\r\n')
    site.write(f"{own}/typed.toml", 'prompt = "x"\ndescription = 3\n')
    files = [
        "a.txt",
        "d/a",
        "d/b",
        "d/e/c",
        "d/f/g",
        "d/z",
        "d/.env",
        "d/x.log",
        "d/y.tmp",
        "~/far",
    ]
    for name in files:
        site.write(name, f"In {name}.\r\n")
    site.write("data.bin", b"\0\1")
    site.write(".gitignore", "*.log\n")
    site.write(".geminiignore", "*.tmp\n")
    paths = [" a.txt ", "d", "d/.env", "d/x.log", "d/y.tmp", "../home/far", "data.bin", "{{args}}"]
    write_prompt(site, f"{own}/files.toml", "|".join(f"@{{{path}}}" for path in paths))
    return [
        "/same",
        "/workspace.same  a  b ",
        "/kit:help 'a  b' $&",
        "/git:my_push it's  $(a) b",
        "/git:my_push a*b",
        "/files x",
        *(f"/{name}" for name in ("open", "bom", "crlf", "typed")),
    ]


SET_UPS = {"claude-code": claude_code, "gemini": gemini}
