"""What a host sends when a line is typed, and what Skillyard says that it would send.

An answer is the text, or None if the host sends no template.
"""

import json
import re
import subprocess

from skillyard import SkillyardError, expand
from skillyard.runtime.tools.files import attached
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.gemini import Gemini
from tests.hosts.drivers.opencode import TIMEOUT


def ours(site, lines):
    workspace = site.workspace(trust=True)
    answers = {}
    for line in lines:
        name, arguments = re.fullmatch(r"(?s)(\S+)\s?(.*)", line).groups()
        try:
            expansion = expand(workspace, name, arguments, approve=lambda request: True)
            files = [(each.path, "".join(attached([each]))) for each in expansion.attachments]
            answers[line] = _answer(site, expansion.text, files)
        except SkillyardError:
            answers[line] = None
    return answers


def theirs(site, server, lines):
    return {"claude-code": _from_claude_code, "gemini": _from_gemini}[site.host](
        site, server, lines
    )


def _answer(site, text, files=()):
    """`files` holds each path with its numbered text, of which the numbers are kept."""
    notes = []
    for path, content in files:
        numbers = re.findall(r"(?m)^(\d+)(?:\t|: )\S", content)
        notes.append(f"\n[attached {path}: {','.join(numbers)}]")
    return (text + "".join(sorted(notes))).replace(str(site.root), "ROOT")


def _from_claude_code(site, server, lines):
    """One session takes all the lines."""
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    command = [ClaudeCode(site, server).offer().program, "-p", *streams, "--allowedTools", "Bash"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    answers = {}
    with subprocess.Popen(command, cwd=site.cwd, env=site.env, **pipes) as process:
        for line in lines:
            server.requests.clear()
            message = {"type": "user", "message": {"role": "user", "content": line}}
            print(json.dumps(message), file=process.stdin, flush=True)
            next(event for event in map(json.loads, process.stdout) if event["type"] == "result")
            answers[line] = _last_turn(site, server.requests[0], line) if server.requests else None
    return answers


def _last_turn(site, request, line):
    texts = []
    for message in request["messages"]:
        if message["role"] == "assistant":
            texts.clear()
        elif message["role"] == "user":
            content = message["content"]
            texts += [content] if isinstance(content, str) else [part["text"] for part in content]
    call = r'Called the Read tool .*?"file_path":"(.*?)"'
    result = r"(?s:.*?)Result of calling the Read tool:((?s:.*?))</system-reminder>"
    files = re.findall(call + result, "\n".join(texts))
    return None if texts[-1] == line else _answer(site, texts[-1], files)


def _from_gemini(site, server, lines):
    """A headless run takes one line."""
    program = Gemini(site, server).offer().program
    options = {"cwd": site.cwd, "env": site.env, "stdin": subprocess.DEVNULL, "timeout": TIMEOUT}
    answers = dict.fromkeys(lines)
    for line in lines:
        server.requests.clear()
        subprocess.run([program, "--yolo", "-p", line], capture_output=True, **options)
        if server.requests:
            parts = server.requests[0]["contents"][-1]["parts"]
            texts = (part.get("text", "") for part in parts)
            text = "".join(text for text in texts if not text.startswith("<session_context>"))
            answers[line] = None if text == line else _answer(site, text)
    return answers
