"""The cut-off for the history: `30d`, `2w`, or a date."""

import re
from datetime import date, datetime, time, timedelta

from skillyard.errors import UsageError

Since = str | date | None
_DAYS = {"d": 1, "w": 7}


def cutoff(since: Since) -> float:
    """In seconds, and 0 for none. A day starts at midnight, by this machine's clock."""
    if since is None:
        return 0
    try:
        moment = _moment(since)
        seconds = moment.timestamp()
    except (ValueError, OverflowError, OSError):
        help = "write days or weeks, as in `30d` or `2w`, or a date, as in `2026-03-01`"
        raise UsageError(f"`{since}` is not a time to count use from", help=help) from None
    if seconds > datetime.now().timestamp():
        raise UsageError(f"`{since}` is in the future, so no use can be counted from then")
    return max(seconds, 0)


def _moment(since: str | date) -> datetime:
    if isinstance(since, datetime):
        return since
    if isinstance(since, date):
        return datetime.combine(since, time.min)
    if span := re.fullmatch(r"(?P<count>\d+)(?P<unit>[dw])", since.strip().lower()):
        return datetime.now() - timedelta(days=int(span["count"]) * _DAYS[span["unit"]])
    return datetime.fromisoformat(since.strip())
