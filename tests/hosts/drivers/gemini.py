"""Drives the real Gemini CLI."""

import json
import re
from pathlib import Path

from tests.hosts.drivers.headless import Headless


class Gemini(Headless):
    id, name, arguments = "gemini", "gemini", ("--allowed-tools", "activate_skill", "-p")

    def prepare(self):
        """Only a settings file can choose the way to sign in."""
        path = Path(self.site.env.get("GEMINI_CLI_HOME", self.site.home), ".gemini/settings.json")
        settings = json.loads(path.read_text()) if path.exists() else {}
        settings.setdefault("security", {})["auth"] = {"selectedType": "gemini-api-key"}
        self.site.write(path, {**settings, "privacy": {"usageStatisticsEnabled": False}})
        self.site.env |= {"GOOGLE_GEMINI_BASE_URL": self.server.url, "GEMINI_API_KEY": "unused"}
        self.site.env |= {"GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_MODEL": "gemini-2.5-pro"}
        return []

    def load(self, id):
        return "activate_skill", {"name": id}

    def listing(self):
        return self.shown.partition("<available_skills>")[2].partition("</available_skills>")[0]

    def entries(self):
        entry = r"<name>(.*)</name>\s+<description>((?s:.*?))</description>\s+<location>(.*)</"
        found = re.findall(entry, self.listing())
        return sorted(item for item in found if item[2].startswith(str(self.site.root)))
