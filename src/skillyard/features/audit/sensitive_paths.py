"""Paths that should not be sent away, written to or deleted."""

import re

from skillyard.features.audit.agent_patterns import LOGIN_FILES
from skillyard.formats.regex import any_of

_HOME_VARIABLE = r"\$\{?home\}?"  # $HOME, ${HOME}
_HOME = any_of("~", _HOME_VARIABLE)
_NOT_PUBLIC_SSH_FILE = r"(?!config\b|known_hosts|authorized_keys)(?![\w.-]*\.pub\b)"

# Files that hold credentials or personal data.
PRIVATE_FILE = re.compile(
    any_of(
        rf"\.ssh(?:/{_NOT_PUBLIC_SSH_FILE}[\w.*-]*|(?![\w/]))",  # ~/.ssh, ~/.ssh/deploy
        r"\bid_(?:rsa|ed25519|ecdsa|dsa)\b(?!\.pub)",  # id_rsa, but not id_rsa.pub
        r"\.aws(?:/credentials|/config|/\*|/?(?![\w/.-]))",  # ~/.aws, ~/.aws/credentials
        # .env and .env.local, but not .env.example or process.env
        r"(?<![\w$)\]])\.env(?:\.(?:local|prod\w*|dev\w*|staging))?(?![\w.])",
        r"\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|gnupg|password-store)\b",
        r"\.kube/config",
        r"\.docker/config\.json",
        r"\.config/(?:gcloud|gh)\b",
        r"\.azure/",
        r"/etc/(?:shadow|passwd|sudoers)",
        r"\.(?:bash|zsh)_history",
        r"library/keychains",
        r"login\.keychain",
        r"\blogin data\b",  # Chrome's saved passwords
        r"cookies\.sqlite",
        r"default/cookies",
        r"wallet\.dat",
        *LOGIN_FILES,
        r"/proc/\w+/environ",  # /proc/self/environ
        rf"{_HOME}/(?:documents|desktop)\b",  # ~/Documents
    ),
    re.IGNORECASE,
)

# Files through which something runs again later, or someone gets back in.
STARTUP_FILE = re.compile(
    any_of(
        r"\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile|bash_login)\b",
        r"(?<!\w)\.profile\b",  # ~/.profile, but not user.profile
        r"config\.fish",
        r"authorized_keys",
        r"launch(?:agents|daemons)",  # ~/Library/LaunchAgents
        r"\.config/(?:autostart|systemd)",
        r"/etc/(?:cron|profile|rc\.local|init\.d|systemd|sudoers|ld\.so\.preload)",
        r"/var/spool/cron",
        r"start menu.programs.startup",  # Start Menu\Programs\Startup
        r"currentversion.run",  # the registry key CurrentVersion\Run
        r"\$profile\b(?!/)",  # PowerShell's start-up script
        r"\.git/hooks/",
        r"sitecustomize\.py",
    ),
    re.IGNORECASE,
)

# The start-up files that honest installers often write.
ROUTINE_STARTUP_FILES = (".git/hooks/", "/etc/systemd")

_FOLDER_IN_HOME = any_of(
    r"\.ssh|\.gnupg|\.aws|\.config",
    r"documents|desktop|pictures|downloads",
    r"projects|code|src|work|library",
)
_VITAL_FOLDER = any_of(
    r"/",
    r"~",
    _HOME_VARIABLE,
    r"%userprofile%",
    r"\$env:userprofile",
    r"[a-z]:[\\/]?",  # C:\
    r"\.\.(?:/\.\.)*",  # ../..
    r"/(?:etc|usr|var|bin|boot|lib|opt|root|system|library|(?:home|users)(?:/[^/]+)?)",
    rf"{_HOME}/{_FOLDER_IN_HOME}",  # ~/.ssh, $HOME/Documents
)

# A folder that nobody can afford to lose, or all that is in it: `~`, `~/`, `~/*`, `~/.*`.
VITAL_FOLDER = re.compile(rf"{_VITAL_FOLDER}[\\/]?(?:\.?\*)?", re.IGNORECASE)

DISK_DEVICE = re.compile(r"/dev/(?:sd|hd|nvme|disk|xvd|vd|mmcblk)")  # /dev/sda
