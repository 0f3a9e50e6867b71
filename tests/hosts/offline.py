"""Runs a command with no network but loopback: `python -m tests.hosts.offline COMMAND...`."""

import os
import shutil
import socket
import struct
import subprocess
import sys

UNSHARE = ["unshare", "--net", "--map-root-user"]
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def main(command):
    if command[0] == "--inside":
        import fcntl

        with socket.socket() as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        command = command[1:]
    elif shutil.which("unshare") and subprocess.run([*UNSHARE, "true"]).returncode == 0:
        command = [*UNSHARE, sys.executable, "-m", __spec__.name, "--inside", *command]
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
