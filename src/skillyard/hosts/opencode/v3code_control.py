"""Switching skills in V3Code, and connecting to it."""

from skillyard.hosts.opencode.v1_control import V1Switch
from skillyard.hosts.opencode.v3code import DIALECT, HOST

SWITCH = V1Switch(DIALECT, HOST)
