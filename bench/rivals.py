"""Each figure that has a rival, as a share of that rival's time in the same run."""

PAIRS = {
    "list --json": "gh skill list",
    "list --json, first run": "gh skill list",
    "list, 50 plugins": "claude plugin list",
    "add from git": "skills add from git",
    "add from an index": "skills add from an index",
    "check, first run": "agnix",
    "audit, first run": "skill-scanner scan-all",
    "sync --kind all": "rulesync convert",
    "run, to its first request": "opencode run",
}


def rows(columns):
    """`columns` has the figures of each size, by name. A pair that was not timed has no row."""
    for own, rival in PAIRS.items():
        shares = [_share(column.get(own), column.get(f"rival: {rival}")) for column in columns]
        if any(shares):
            yield [own, rival, *shares]


def _share(own, rival):
    return f"{own.milliseconds / rival.milliseconds:.2f}" if own and rival else ""
