"""Drives the real Codex."""

import re

from tests.hosts.drivers.headless import Headless


class Codex(Headless):
    id, name, arguments = "codex", "codex", ("exec", "--skip-git-repo-check")

    def prepare(self):
        settings = [
            'model_provider="mock"',
            f'model_providers.mock={{name="mock",base_url="{self.server.url}/v1"}}',
            *(
                f"{k}=false"
                for k in ("analytics.enabled", "check_for_update_on_startup", "features.plugins")
            ),
        ]
        return [word for setting in settings for word in ("-c", setting)]

    def load(self, id):
        return "exec_command", {"cmd": f"cat .agents/skills/{id}/SKILL.md"}

    def listing(self):
        return self.shown.partition("<skills_instructions>")[2].partition("</skills_instructions>")[
            0
        ]

    def entries(self):
        roots = dict(re.findall(r"(?m)^- `(r\d+)` = `(.*)`$", self.listing()))
        for id, text, path in re.findall(
            r"(?m)^- (.+?): (?:(.*) )?\(file: (.*)\)$", self.listing()
        ):
            root, _, rest = path.partition("/")
            if "/.system/" not in (location := f"{roots.get(root, root)}/{rest}"):
                yield id, text or None, location
