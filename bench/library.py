"""Seeded skill libraries to time against."""

import gzip
import json
import re
from pathlib import Path
from random import Random

_WORDS = [
    "deploy",
    "review",
    "test",
    "migrate",
    "schema",
    "query",
    "cache",
    "index",
    "report",
    "chart",
    "budget",
    "invoice",
    "release",
    "branch",
    "merge",
    "container",
    "cluster",
    "metric",
    "alert",
    "trace",
    "profile",
    "model",
    "train",
    "label",
    "export",
    "import",
    "token",
    "secret",
    "policy",
    "audit",
    "backup",
    "restore",
    "layout",
    "style",
    "translate",
    "summarise",
    "benchmark",
]


def invented_skills(count, random):
    """Shaped like published skills: 8 kB of text, a long description, and a few other files."""

    def words(length):
        return " ".join(random.choices(_WORDS, k=length))

    for index in range(count):
        metadata = (
            f"license: MIT\nmetadata:\n  author: team-{index % 40}\n  version: 1.{index % 7}.0\n"
        )
        head = f"name: x\ndescription: Use when you {words(45)}.\n{metadata * (index % 2)}"
        yield {
            "folder": words(2),
            "text": f"---\n{head}---\n" + "\n\n".join(words(60) for _ in range(18)),
            "other_files": ["references/a.md", "references/b.md", "scripts/run.sh"][: index % 5],
        }


def read_corpus(path):
    """JSON lines, gzipped, each with `folder`, `text` and the names of `other_files`."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_library(root, count, seed, corpus=None):
    """`count` skills under unique names. A corpus is repeated as needed."""
    random = Random(seed)
    skills = read_corpus(corpus) if corpus else list(invented_skills(count, random))
    random.shuffle(skills)
    names = []
    for index in range(count):
        skill = skills[index % len(skills)]
        names.append(
            f"{re.sub('[^a-z0-9]+', '-', skill['folder'].lower())[:50].strip('-')}-{index}"
        )
        text = re.sub(r"(?m)^name:[^\r\n]*", f"name: {names[-1]}", skill["text"], count=1)
        for name, content in {**dict.fromkeys(skill["other_files"], ""), "SKILL.md": text}.items():
            path = Path(root, names[-1], name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())
    return names
