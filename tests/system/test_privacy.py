import pytest

from skillyard.system.privacy import private_files, private_name

SKILL = ".agents/skills/a"


@pytest.mark.parametrize(
    "name",
    [
        *(".env", ".env.local", ".env-prod", "prod.env", ".ENV", ".envrc", ".envrc.local"),
        *(".netrc", "_netrc", ".npmrc", ".pypirc", ".git", ".ssh", "id_ed25519", "tls.key"),
        *(".SKILL.md.swp", ".a.swo", "SKILL.md~", "#a.md#", ".#a.md", "a.bak", "a.md.orig"),
    ],
)
def test_private_names(name):
    assert private_name(name)


@pytest.mark.parametrize(
    "name",
    [
        *(".env.example", ".env.sample", ".env.local.template", ".envrc.example", "example.env"),
        *("env.py", ".environment.md", "id_rsa.pub", "keys.md", ".gitignore", "movie.swf"),
    ],
)
def test_public_names(name):
    assert private_name(name) is None


def private(site, *names, folder=SKILL):
    """Those of these files that are private, once they are written into a skill."""
    site.write(f"{folder}/SKILL.md")
    paths = {str(site.write(f"{folder}/{name}")): name for name in names}
    environment = site.workspace().environment
    found = private_files({str(site.path(folder)): list(paths)}, "SKILL.md", environment)
    return {paths[path] for path in found}


@pytest.mark.parametrize(
    "file", [".gitignore", f"{SKILL}/.gitignore", ".git/info/exclude", "~/.config/git/ignore"]
)
@pytest.mark.parametrize("whole", ["", ".agents/", ".agents/skills/*", ".agents/**", "a/", "*"])
def test_each_ignore_file_holds_also_in_a_folder_ignored_as_a_whole(site, file, whole):
    site.write(file, "token.json\ncache/\n*.log\n!kept.log\n")
    with site.path(".gitignore").open("a") as rules:
        rules.write(f"{whole}\n")
    names = ("token.json", "cache/x", "a.log", "kept.log", "ref/a.md", ":odd *.md")
    assert private(site, *names) == {"token.json", "cache/x", "a.log"}


def test_a_configured_excludes_file_holds(site):
    site.git("config", "core.excludesFile", str(site.write("~/mine", "token.json")))
    assert private(site, "token.json", "a.md") == {"token.json"}


def test_a_list_of_what_is_allowed_holds(site):
    site.write(f"{SKILL}/.gitignore", "*\n!SKILL.md\n!a.md\n")
    assert private(site, "a.md", "b.md") == {"b.md"}


def test_a_tracked_file_is_not_ignored(site):
    site.write(".gitignore", "*.log")
    site.git("add", "--force", str(site.write(f"{SKILL}/kept.log")))
    assert private(site, "kept.log", "other.log") == {"other.log"}


def test_a_nested_clone_has_its_own_rules_and_may_be_ignored_itself(site):
    site.write(".gitignore", "*.txt\nmine/\n")
    site.repository(f"{SKILL}/lib")
    site.repository(f"{SKILL}/mine")
    site.write(f"{SKILL}/lib/.git/info/exclude", "token.json")
    names = ("lib/token.json", "lib/a.txt", "mine/a.md")
    assert private(site, *names) == {"lib/token.json", "mine/a.md"}


def test_a_worktree_has_the_excludes_of_its_main_checkout(site):
    site.write(".git/info/exclude", "token.json")
    site.git("worktree", "add", "-q", str(site.path("/second")))
    assert private(site, "token.json", "a.md", folder="/second/a") == {"token.json"}


def test_a_key_is_told_from_a_certificate(site):
    kinds = {"a.pem": "RSA PRIVATE KEY", "deploy": "OPENSSH PRIVATE KEY", "ca.pem": "CERTIFICATE"}
    paths = [str(site.write(name, f"-----BEGIN {kind}-----\n")) for name, kind in kinds.items()]
    found = private_files({str(site.cwd): paths}, None, site.workspace().environment)
    assert list(found) == paths[:2]


def test_nothing_that_the_repository_configures_is_run(site):
    program = site.write("/monitor", f"#!/bin/sh\ntouch {site.path('/ran')}\n")
    program.chmod(0o755)
    site.git("add", str(site.write(".gitignore", "*.log")))
    site.git("config", "core.fsmonitor", str(program))
    assert private(site, "a.log") == {"a.log"}
    assert not site.path("/ran").exists()


def test_git_is_not_needed_outside_a_repository(site):
    site.env["PATH"] = str(site.path("/empty"))
    assert private(site, ".netrc", "a.md", folder="~/a") == {".netrc"}
