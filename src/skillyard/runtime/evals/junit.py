"""Test results as JUnit XML."""

import re
from xml.etree import ElementTree

from skillyard.runtime.evals.suite import Tested

_TAGS = {"failed": "failure", "ungraded": "failure", "error": "error"}
# XML cannot hold these, even escaped: most controls, lone surrogates and two non-characters.
_NOT_IN_XML = "[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"


def junit(tested: Tested) -> bytes:
    """A file of cases that could not be read counts as one case with an error."""
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="skillyard")
    for case in tested.cases:
        suite.append(_testcase(case.skill, case.name, case.status, case.reason))
        if case.baseline and case.baseline.error:
            name = f"{case.name}, without the skill"
            suite.append(_testcase(case.skill, name, "error", case.baseline.error))
    for problem in tested.diagnostics:
        suite.append(_testcase(problem.path or "", problem.code, "error", problem.message))
    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("errors", str(len(suite.findall("*/error"))))
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, "utf-8", xml_declaration=True)
    return document


def _testcase(group: str, name: str, status: str, reason: str) -> ElementTree.Element:
    case = ElementTree.Element("testcase", classname=_legal(group), name=_legal(name))
    if status in _TAGS:
        ElementTree.SubElement(case, _TAGS[status], type=status, message=_legal(reason))
    return case


def _legal(text: str) -> str:
    return re.sub(_NOT_IN_XML, "?", text)
