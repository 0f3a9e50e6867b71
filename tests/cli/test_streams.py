import json
import os
import subprocess

import pytest

needs_dev_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")


def redirected(site, redirection, *words):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *site.command(*words)]
    return subprocess.run(
        command, cwd=site.cwd, env=site.env, input="", capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize("words", [["search", "-"], ["call", "skill"], ["serve"]])
def test_a_command_that_reads_says_that_its_input_is_closed(site, words):
    done = redirected(site, "<&-", *words)
    assert done.returncode == 2
    assert done.stderr.startswith("error: standard input is closed\n  help: ")


def test_input_that_was_opened_for_writing_cannot_be_read(site):
    done = redirected(site, "0>written", "search", "-", "--json")
    assert json.loads(done.stdout)["error"]["code"] == "input_unreadable"


def test_a_pause_in_non_blocking_input_is_not_its_end(site):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    command = site.command("search", "-", "--json")
    with (
        subprocess.Popen(
            command, cwd=site.cwd, env=site.env, stdin=reading, stdout=subprocess.PIPE
        ) as process,
        open(writing, "wb", buffering=0) as queries,
    ):
        for query in ("first", "second"):
            queries.write(f"{query}\n".encode())
            assert json.loads(process.stdout.readline())["query"] == query
        assert os.get_blocking(reading)
    os.close(reading)


def test_a_server_needs_its_output(site):
    done = redirected(site, ">&-", "serve")
    assert done.returncode == 2
    assert done.stderr.startswith("error: standard output is closed\n")


def test_a_change_is_made_with_every_stream_closed(site):
    site.skill("a")
    assert redirected(site, "<&- >&- 2>&-", "disable", "a").returncode == 0
    assert site.skills()["a"]["effect"] == "deny"


@needs_dev_full
@pytest.mark.parametrize("words", [["list"], ["list", "--json"], ["list", "--help"]])
def test_output_that_cannot_be_written_is_an_error(site, words):
    site.skill("a", description="More than a buffer holds. " * 400)
    done = redirected(site, ">/dev/full", *words)
    assert done.returncode == 1
    assert done.stderr == "error: the output cannot be written: No space left on device\n"


@needs_dev_full
def test_the_status_survives_an_error_that_cannot_be_written(site):
    assert redirected(site, "2>/dev/full", "list", "--jsno").returncode == 2


@pytest.mark.parametrize("words", [["list"], ["list", "--help"], ["serve"]])
def test_a_reader_that_has_gone_ends_the_command_in_silence(site, words):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        site.command(*words),
        cwd=site.cwd,
        env=site.env,
        input=b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n',
        stdout=writing,
        stderr=subprocess.PIPE,
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
