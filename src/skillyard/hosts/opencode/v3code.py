"""V3Code: OpenCode v1 with the differences that its documentation states. Never recorded."""

from functools import partial

from skillyard.hosts.opencode import v1
from skillyard.hosts.opencode.v1_layout import Dialect

DIALECT = Dialect(names=("opencode", "v3code"), stacks_instructions=False)

HOST = v1.HOST._replace(
    id="v3code",
    title="V3Code",
    control="skillyard.hosts.opencode.v3code_control",
    configure=partial(v1.configure, dialect=DIALECT),
)
