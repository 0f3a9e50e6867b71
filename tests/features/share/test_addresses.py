"""Sources as people paste them."""

import pytest

from skillyard.features.share.sources import parse_source

HUB = "https://github.com/o/r"
CORP = "https://git.corp.test"
AZURE = "https://dev.azure.com/org/project/_git/r"


@pytest.mark.parametrize(
    ("typed", "repository", "ref", "folder"),
    [
        ("github.com/o/r", HUB, None, ""),
        ("www.github.com/o/r/", f"{HUB}/", None, ""),
        ("github.com/o/r#v1", HUB, "v1", ""),
        (f"{HUB}#readme", HUB, None, ""),
        (f"{HUB}?tab=readme-ov-file#installation", HUB, None, ""),
        (f"{HUB}/blob/main/s/a/SKILL.md?plain=1#L3-L9", f"{HUB}.git", "main", "s/a"),
        (f"{HUB}/blob/main/s/README.md#usage", f"{HUB}.git", "main", "s"),
        (f"{HUB}/blob/main/SKILL.md", f"{HUB}.git", "main", ""),
        (f"{HUB}/tree/fix%2Fx/caf%C3%A9%20au%20lait/", f"{HUB}.git", "fix/x", "café au lait"),
        (f"{HUB}/tree/main/s#v2", f"{HUB}.git", "v2", "s"),
        (f"{HUB}/commits/main/", f"{HUB}.git", "main", ""),
        (f"{HUB}/releases/tag/v1.2", f"{HUB}.git", "v1.2", ""),
        (f"{CORP}/o/r/tree/main/s", f"{CORP}/o/r.git", "main", "s"),
        (f"{CORP}/g/tree/r/-/tree/main/s?ref_type=heads", f"{CORP}/g/tree/r.git", "main", "s"),
        ("gitlab.com/g/s/r?tab=x", "https://gitlab.com/g/s/r", None, ""),
        ("codeberg.org/o/r/src/branch/main/s", "https://codeberg.org/o/r.git", "main", "s"),
        ("bitbucket:t/r", "https://bitbucket.org/t/r.git", None, ""),
        ("https://bitbucket.org/t/r/src/main/s/", "https://bitbucket.org/t/r.git", "main", "s"),
        (
            f"{CORP}/projects/K/repos/r/browse/s?at=refs%2Fheads%2Ffix%2Fx",
            f"{CORP}/scm/K/r.git",
            "fix/x",
            "s",
        ),
        (f"{AZURE}?path=/s/a/SKILL.md&version=GBfix/x&_a=preview", AZURE, "fix/x", "s/a"),
        (f"{AZURE}#v1", AZURE, "v1", ""),
    ],
)
def test_a_repository(site, typed, repository, ref, folder):
    origin = parse_source(typed, site.workspace().environment)
    assert (origin.type, origin.location) == ("git", repository)
    assert (origin.ref, origin.folder) == (ref, folder)


@pytest.mark.parametrize(
    ("typed", "repository"),
    [
        ("o/r", f"{CORP}/o/r.git"),
        (f"{CORP}/o/r?tab=readme", f"{CORP}/o/r"),
        ("github:o/r", f"{HUB}.git"),
    ],
)
def test_gh_host_names_the_companys_github(site, typed, repository):
    site.env["GH_HOST"] = "git.corp.test"
    origin = parse_source(typed, site.workspace().environment)
    assert (origin.type, origin.location) == ("git", repository)


@pytest.mark.parametrize(
    "typed", ["docs.corp.test/skills?key=k", f"{CORP}/a/b/tree/x/index.json", f"{CORP}/a/b.skill"]
)
def test_a_site_or_a_file_keeps_its_address(site, typed):
    origin = parse_source(typed, site.workspace().environment)
    assert (origin.type, origin.location.endswith(typed)) == ("index", True)
