"""Switching skills in V3Code, and connecting to it."""

from skillyard.hosts.opencode_v1.control import V1Switch
from skillyard.hosts.v3code.host import DIALECT, HOST

SWITCH = V1Switch(DIALECT, HOST)
