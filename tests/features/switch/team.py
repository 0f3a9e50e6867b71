"""An upstream to install from, and a colleague with a home of their own."""

from tests.support.site import Site, skill_text


def effects(site):
    return {id: skill["effect"] for id, skill in site.skills().items()}


def publish(site, folder, name=None):
    """Commit a skill upstream. Gives the source to add."""
    upstream = site.repository("/upstream")
    site.write(f"/upstream/{folder}/SKILL.md", skill_text(name or folder))
    site.git("add", "-A", cwd=upstream)
    site.git("commit", "-qm", "Publish", cwd=upstream)
    return upstream.as_uri()


def clone_for_colleague(site):
    site.write(".gitignore", "settings.local.json\n")
    site.git("add", "-A")
    site.git("commit", "-qm", "Share")
    colleague = Site(site.path("/colleague"), host=site.host)
    colleague.env = site.env | colleague.env
    site.git("clone", "-q", str(site.cwd), str(colleague.cwd))
    return colleague
