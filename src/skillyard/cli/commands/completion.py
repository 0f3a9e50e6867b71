"""Print a script that completes commands, options, hosts, agents and skill ids.

examples:
  eval "$(skillyard completion bash)"     # in ~/.bashrc; likewise for zsh
  skillyard completion fish | source      # in ~/.config/fish/config.fish
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Block, Console
from skillyard.cli.reply import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish", "powershell"], help="your shell")


def run(arguments: Namespace, console: Console) -> Reply:
    from argcomplete.shell_integration import shellcode

    script = shellcode(["skillyard"], shell=arguments.shell)
    return Reply({"script": script}, lambda: [Block(script)])
