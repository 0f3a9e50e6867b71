"""Prints milliseconds, with peak megabytes in brackets, and then shares of the rivals' times."""

import argparse
import compileall
import os
import tempfile
from importlib import import_module

import skillyard
from bench import rivals
from bench.library import write_library
from tests.support.loopback import Loopback
from tests.support.site import Site

SUITES = ["seeing", "switching", "running", "reviewing", "sharing", "syncing", "context", "hosts"]
SUITES += ["plugins", "diffing", "publishing"]
RULES = {"permission": {"skill": {"*": "allow", "*-13": "ask", "internal-*": "deny"}}}


def measure(size, options):
    with tempfile.TemporaryDirectory() as folder:
        site = Site(f"{folder}/site")
        site.repository("/repo")
        site.write("~/.config/opencode/opencode.json", RULES)
        names = write_library(site.path(".agents/skills"), size, options.seed, options.corpus)
        os.sync()
        with Loopback(site.root / "www") as server:
            for suite in options.suites:
                yield from import_module(f"bench.{suite}").measure(
                    site, server, names, options.runs
                )


def cell(figure):
    if figure is None:
        return ""
    time = f"{figure.milliseconds:,.{0 if figure.milliseconds >= 10 else 2}f}"
    return f"{time} ({figure.megabytes:.0f})" if figure.megabytes else time


def print_table(titles, sizes, rows):
    print("|", " | ".join([*titles, *sizes]), "|")
    print("|---" * len(titles) + "|--:" * len(sizes) + "|")
    for row in rows:
        print("|", " | ".join(row), "|")


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 100, 1_000, 10_000])
    parser.add_argument("--corpus", help="real skills to sample; see bench/library.py")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    compileall.compile_dir(skillyard.__path__[0], quiet=1)  # As installing a wheel does.
    columns = [dict(measure(size, options)) for size in options.sizes]
    sizes = [f"{size:,}" for size in options.sizes]
    names = dict.fromkeys(name for column in columns for name in column)
    figures = [[name, *(cell(column.get(name)) for column in columns)] for name in names]
    print_table(["Skills"], sizes, figures)
    if shares := list(rivals.rows(columns)):
        print()
        print_table(["Share of the rival's time", "Rival"], sizes, shares)


if __name__ == "__main__":
    main()
