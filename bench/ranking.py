"""Hit@1 and Recall@5 of `search`: `python -m bench.ranking SKILLS.jsonl.gz QUERIES.jsonl`.

A query has `query`, `folder` and `should_trigger`. Only those that should trigger are scored.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from bench.library import read_corpus
from skillyard import search
from tests.support.site import Site

if __name__ == "__main__":
    queries = map(json.loads, Path(sys.argv[2]).read_text("utf-8").splitlines())
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder, host="opencode-v2")
        site.repository("/repo")
        for skill in read_corpus(sys.argv[1]):
            site.write(f".agents/skills/{skill['folder']}/SKILL.md", skill["text"])
        workspace = site.workspace()
        found = [
            [match.id == query["folder"] for match in search(workspace, query["query"])]
            for query in queries
            if query["should_trigger"]
        ]
    hit = mean(any(marks[:1]) for marks in found)
    recall = mean(map(any, found))
    print(f"{len(found)} queries: Hit@1 {hit:.3f}, Recall@5 {recall:.3f}")
