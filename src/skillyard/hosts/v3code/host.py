"""V3Code: OpenCode v1 with the differences that its documentation states. Never recorded."""

from skillyard.core.host import Host
from skillyard.hosts.opencode_v1.host import OpenCodeV1
from skillyard.hosts.opencode_v1.layout import Dialect

_DIALECT = Dialect(names=("opencode", "v3code"), stacks_instructions=False)

HOST: Host = OpenCodeV1("v3code", "V3Code", _DIALECT)
