"""Work is spread over new processes where this one cannot fork, as on macOS and Windows."""

import os
import subprocess
import sys
import threading

import pytest

from skillyard import add, publish, run_audit
from skillyard.system import parallel, started_workers
from skillyard.system.parallel import in_parallel
from tests.features.audit.examples import PIPED

MANY = range(200)


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """For each batch, whether a worker answered it. There are two cores, and a second thread."""
    answered = []
    results_of = started_workers._Worker.results_of

    def watched(worker, batch):
        results = results_of(worker, batch)
        answered.append(results is not None)
        return results

    monkeypatch.setattr(started_workers._Worker, "results_of", watched)
    monkeypatch.setattr(parallel, "_cores", lambda: 2)
    done = threading.Event()
    thread = threading.Thread(target=done.wait)
    thread.start()
    yield answered
    done.set()
    thread.join()


def test_results_come_in_order_from_the_workers(answers):
    assert list(in_parallel(hex, MANY)) == list(map(hex, MANY))
    assert set(answers) == {True}


def test_an_error_is_raised_after_the_results_before_it():
    results = []
    with pytest.raises(ValueError, match="'seven'"):
        results += in_parallel(int, ["1"] * 150 + ["seven"] + ["2"] * 150)
    assert results == [1] * 150


def test_what_cannot_be_pickled_stays_in_this_process():
    assert set(in_parallel(lambda _: os.getpid(), MANY, is_picklable=False)) == {os.getpid()}


def test_a_frozen_program_is_not_started_again(monkeypatch, answers):
    monkeypatch.setattr(sys, "executable", "/opt/agent/agent")
    assert list(in_parallel(hex, MANY)) == list(map(hex, MANY))
    assert not answers


def test_leaving_early_stops_the_workers_and_their_threads():
    before = set(threading.enumerate())
    results = in_parallel(hex, range(100_000))
    assert next(results) == "0x0"
    results.close()
    # A thread that an earlier test left may have ended since.
    assert set(threading.enumerate()) <= before


def test_neither_the_callers_script_nor_the_projects_modules_run(site):
    site.write("pickle.py", "open('imported', 'w')")
    script = site.write(
        "~/agent.py",
        "from skillyard.system.started_workers import in_started_workers\n"
        "open('runs', 'a').write('once')\n"
        "print(sum(in_started_workers(abs, range(100), 2)))",
    )
    printed = subprocess.check_output([sys.executable, script], cwd=site.cwd, env=site.env)
    assert int(printed) == 4950
    assert site.path("runs").read_text() == "once"
    assert not site.path("imported").exists()


@pytest.fixture
def source(site, monkeypatch):
    monkeypatch.setattr(parallel, "_MIN_INPUTS_TO_START", 2)
    for name in ("one", "two"):
        text = f"---\nname: {name}\ndescription: Use when asked.\n---\n```sh\n{PIPED}\n```\n"
        site.write(f"source/{name}/SKILL.md", text)
    return site.path("source")


def test_audit_uses_the_workers(site, source, answers):
    assert [len(item.findings) for item in run_audit(site.workspace(), source)] == [1, 1]
    assert set(answers) == {True}


def test_add_uses_the_workers(site, source, answers):
    added = add(site.workspace(), str(source), yes=True, accept_risk=True)
    assert [len(step.audit.findings) for step in added.items] == [1, 1]
    assert set(answers) == {True}


def test_publish_uses_the_workers(site, source, answers):
    publish(site.workspace(), source, site.path("www"), accept_risk=True)
    assert "curl" in site.path("www/catalog/two/index.html").read_text(encoding="utf-8")
    assert set(answers) == {True}
