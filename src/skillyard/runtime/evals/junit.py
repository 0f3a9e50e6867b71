"""Test results as JUnit XML."""

import re
from xml.etree import ElementTree

from skillyard.runtime.evals.suite import Tested

_TAGS = {"failed": "failure", "ungraded": "failure", "error": "error"}


def junit(tested: Tested) -> bytes:
    rows = [(case.skill, case.name, case.status, case.reason) for case in tested.cases]
    rows += [(found.path or "", found.code, "error", found.message) for found in tested.diagnostics]
    suite = ElementTree.Element("testsuite", name="skillyard", tests=str(len(rows)))
    for skill, name, status, reason in rows:
        case = ElementTree.SubElement(suite, "testcase", classname=_legal(skill), name=_legal(name))
        if status in _TAGS:
            ElementTree.SubElement(case, _TAGS[status], type=status, message=_legal(reason))
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("errors", str(len(suite.findall("*/error"))))
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, "utf-8", xml_declaration=True)
    return document


def _legal(text: str) -> str:
    return re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "?", text)
