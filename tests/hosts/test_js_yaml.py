"""Holds our YAML reader against the parser that OpenCode uses."""

import json
import subprocess

import pytest

from skillyard.errors import FileError
from skillyard.formats import yaml
from tests.hosts.install import installed
from tests.support.yaml_samples import sample

SCRIPT = """
const { safeLoad } = require(process.argv[1])
const texts = JSON.parse(require("fs").readFileSync(0))
const strings = (data) => Object.entries(data).filter(([, value]) => typeof value === "string")
console.log(JSON.stringify(texts.map((text) => {
  try { return Object.fromEntries(strings(safeLoad(text))) } catch { return null }
})))
"""


def ours(text):
    try:
        data = yaml.parse(text)
    except FileError:
        return None
    return (
        {key: value for key, value in data.items() if isinstance(value, str)}
        if isinstance(data, dict)
        else data
    )


def disagreements(count):
    texts = [sample(seed) for seed in range(count)]
    node = ["node", "-e", SCRIPT, installed("js-yaml")]
    theirs = json.loads(subprocess.check_output(node, input=json.dumps(texts).encode()))
    compared = zip(texts, map(ours, texts), theirs, strict=True)
    return [(text, a, b) for text, a, b in compared if a != b and not isinstance(a, str | list)]


@pytest.mark.hosts
def test_typed_frontmatter_reads_as_in_js_yaml():
    found = disagreements(5000)
    misread = [case for case in found if case[1] is not None and case[2] is not None]
    for text, our_fields, their_fields in misread:
        assert "\t" in text or " \n" in text.replace("\r", ""), "only odd white space may differ"
        assert [v.split() for v in our_fields.values()] == [
            v.split() for v in their_fields.values()
        ]
    assert len(found) <= 25, "at most one file in 200 may differ at all"
