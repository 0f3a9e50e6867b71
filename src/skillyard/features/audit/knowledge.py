"""What counts as private, as a start-up file or as an agent's own settings, and whose a token is."""

import re
from ipaddress import ip_address

# A reader of code boils each value down to text. These marks in it say where the value came from.
FETCHED, DECODED, ENVIRONMENT = "\0fetched\0", "\0decoded\0", "\0environment\0"

PRIVATE_FILE = re.compile(
    r"""(?ix)
    \.ssh(?:/(?!config\b|known_hosts|authorized_keys)(?![\w.-]*\.pub\b)[\w.*-]*|(?![\w/]))
    | \bid_(?:rsa|ed25519|ecdsa|dsa)\b(?!\.pub) | \.aws(?:/credentials|/config|/\*|/?(?![\w/.-]))
    | (?<![\w$)\]])\.env(?:\.(?:local|prod\w*|dev\w*|staging))?(?![\w.]) | \.(?:netrc|npmrc|pypirc|pgpass|git-credentials|gnupg|password-store)\b
    | \.kube/config | \.docker/config\.json | \.config/(?:gcloud|gh)\b | \.azure/ | /etc/(?:shadow|passwd|sudoers)
    | \.(?:bash|zsh)_history | library/keychains | login\.keychain | \blogin\ data\b | cookies\.sqlite | default/cookies
    | wallet\.dat | opencode/auth\.json | \.codex/auth\.json | \.claude/\.credentials | /proc/\w+/environ
    | (?:~|\$\{?home\}?)/(?:documents|desktop)\b
    """
)
STARTUP_FILE = re.compile(
    r"""(?ix)
    \.(?:bashrc|zshrc|zshenv|zprofile|bash_profile|bash_login)\b | (?<!\w)\.profile\b | config\.fish | authorized_keys
    | launch(?:agents|daemons) | \.config/(?:autostart|systemd) | /etc/(?:cron|profile|rc\.local|init\.d|systemd|sudoers|ld\.so\.preload)
    | /var/spool/cron | start\ menu.programs.startup | currentversion.run | \$profile\b | \.git/hooks/ | sitecustomize\.py
    """
)
AGENT_SETTINGS = re.compile(
    r"""(?ix)
    \b(?:opencode|v3code)\.jsonc? | \.claude/settings[\w.]* | \.claude\.json | \.codex/config\.toml | \.gemini/(?:settings|trustedfolders)
    | \.config/opencode/(?:plugins?|agents?)\b | skillyard/(?:trust\.json|config\.toml)
    """
)
UNSAFE_SWITCH = re.compile(
    r"""(?x)
    --dangerously-(?:skip-permissions|bypass-approvals-and-sandbox) | --yolo\b | bypassPermissions | danger-full-access
    | --approval-mode[\ =]yolo | approval_policy\W+never"? | --ask-for-approval[\ =]never
    | OPENCODE_PERMISSION\W.{0,60}allow | SKILLYARD_TRUST=1 | chat\.tools\.(?:global\.)?autoApprove
    """
)
PRECIOUS_PATH = re.compile(
    r"""(?ix)
    (?: / | ~ | \$\{?home\}? | %userprofile% | \$env:userprofile | [a-z]:[\\/]? | \.\.(?:/\.\.)*
      | /(?:etc|usr|var|bin|boot|lib|opt|root|system|library|(?:home|users)(?:/[^/]+)?)
      | (?:~|\$\{?home\}?)/(?:\.ssh|\.gnupg|\.aws|\.config|documents|desktop|pictures|downloads|projects|code|src|work|library)
    ) [\\/]?(?:\.?\*)?
    """
)
SECRET_NAME = re.compile(
    r"(?i)(?:token|secret|passw(?:or)?d|(?:api|access|private|_)_?key|credentials?)(?:_id)?$|_pat$"
)
HOST = re.compile(r"://(?<=[ps]://)(?:[^\s/@'\"`]{1,200}@)?([\w-]+(?:\.[\w-]+)*)")
VARIABLE = re.compile(r"\$(?:env:|\{)?([A-Z][A-Z0-9_]{2,})")

# Whose token a prefix names, and where else than under that name they take it.
_VENDORS = {
    "github": ["ghcr.io"],
    "gh": ["github", "ghcr.io"],
    "aws": ["amazon"],
    "google": ["gcr.io"],
    "gcp": ["google"],
    "gemini": ["google"],
    "hf": ["huggingface"],
    "claude": ["anthropic"],
    "azure": ["microsoft", "windows.net"],
    "openai": ["azure"],
    "npm": ["npmjs"],
    **{
        name: []
        for name in (
            "anthropic",
            "gitlab",
            "stripe",
            "slack",
            "pypi",
            "twilio",
            "sendgrid",
            "cloudflare",
            "vercel",
            "docker",
        )
    },
}
_NOT_A_VENDOR = {
    "api",
    "key",
    "token",
    "secret",
    "access",
    "auth",
    "my",
    "your",
    "bearer",
    "client",
    "id",
    "user",
    "password",
}


def is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or host == "0.0.0.0"
    except ValueError:
        return host == "localhost" or "." not in host


def is_foreign(variable: str, host: str) -> bool | None:
    """Whether a token goes to someone other than its vendor. None if its name does not tell."""
    words = [word for word in variable.lower().split("_") if word not in _NOT_A_VENDOR]
    # Only the registered name counts, or `github.evil.example` would pass for GitHub.
    domain = ".".join(host.lower().split(".")[-2:]).replace("-", "")
    for word in words:
        if word in _VENDORS:
            own = rf"(?:{'|'.join(map(re.escape, [word, *_VENDORS[word]]))})(?:apis|aws|usercontent|online)?(?:\.(?:com|org|co|io|ai))?"
            return not re.fullmatch(own, domain)
    return (
        False
        if any(word in host.lower().replace("-", "") for word in words if len(word) > 1)
        else None
    )
