"""V3Code: OpenCode v1 with the differences that its documentation states. Never recorded."""

from functools import partial

from skillyard.hosts.opencode_v1 import host
from skillyard.hosts.opencode_v1.layout import Dialect

DIALECT = Dialect(names=("opencode", "v3code"), stacks_instructions=False)

HOST = host.HOST._replace(
    id="v3code",
    title="V3Code",
    control="skillyard.hosts.v3code.control",
    configure=partial(host.configure, dialect=DIALECT),
)
