"""What the skills of a change will look for and not find, once that change is made."""

import os
import re
from collections.abc import Iterator

from skillyard.core.lock_keys import Key
from skillyard.errors import Diagnostic
from skillyard.features.share import references
from skillyard.features.share.installation import Installation, Unaudited
from skillyard.hosts.folders import copy_folders
from skillyard.records.skills import SKILL_FILE
from skillyard.system.files import Files

# Where in the skill's text it is, what is wrong, and what to do.
_Unmet = tuple[str, str, str | None]


def unmet_needs(work: Installation) -> Iterator[Diagnostic]:
    files = work.change.after().files
    for job in work.unaudited:
        slot = work.installed.slot(job.key)
        for name, error in work.fetcher.lacking.get(job.key, {}).items():
            problem = f"`{job.key}` may not work without this: {error.message}"
            yield Diagnostic("need_unmet", "warning", problem, slot.locate(name), help=error.help)
        if Key.of(job.key).sort != "skills" or SKILL_FILE not in job.new:
            continue
        text = job.new[SKILL_FILE].data.decode(errors="replace")
        causes = [
            *_not_brought(work, job, files),
            *_paths(work, text, files),
            *_variables(work, job, text),
        ]
        # Each once, at its first mention. Skills with the same need are then shown together.
        for mention, problem, help in {cause[1]: cause for cause in reversed(causes)}.values():
            line = text.count("\n", 0, text.index(mention)) + 1 if mention in text else None
            path = slot.locate(SKILL_FILE)
            yield Diagnostic(
                "need_unmet", "warning", f"this skill {problem}", path, line, help=help
            )


def _not_brought(work: Installation, job: Unaudited, files: Files) -> Iterator[_Unmet]:
    needs = work.needs.get(job.key)
    if needs is None:
        return
    entries = work.installed.entries
    source = entries[job.key].source
    own = (pair for pair in entries.items() if needs.skills and pair[1].source == source)
    present = {entry.name or key for key, entry in own}
    for name in sorted(needs.skills.keys() - present):
        problem = f"needs the skill `{name}` of its source, which is not installed"
        is_taken = os.path.lexists(work.installed.path(name))
        yield name, problem, f"add it with --skill {name}{' --as NAME' if is_taken else ''}"
    for mention, reason in needs.unmet.items():
        yield mention, f"reads `{mention}` outside its folder, and {reason}", None
    environment = work.workspace.environment
    for mention in needs.in_project:
        is_skills_own = any(found["name"] in entries for found in references.host_paths_in(mention))
        if not (is_skills_own or files.exists(environment.resolve(mention, environment.project))):
            help = "copy it from the source, if the skill needs it"
            yield mention, f"names `{mention}`, which its source has and this project lacks", help


def _paths(work: Installation, text: str, files: Files) -> Iterator[_Unmet]:
    """Those that spell out where a skill is installed, and lead nowhere here."""
    environment = work.workspace.environment
    named = set()
    for found in references.host_paths_in(text):
        place = f"{'~/' if found['home'] else ''}{found['place']}"
        if place in named or found["name"] not in work.installed.entries:
            continue
        if not files.exists(environment.resolve(place + found["rest"], environment.project)):
            named.add(place)
            problem = f"names files in `{place}` that are not there"
            yield found[0], problem, _way_to(work, found, files)


def _way_to(work: Installation, found: re.Match[str], files: Files) -> str:
    environment = work.workspace.environment
    globally = bool(found["home"])
    if not files.exists(work.installed.slot(found["name"]).locate(found["rest"].lstrip("/"))):
        return "its source does not have them either; see whether it has a step that builds them"
    folder = os.path.dirname(
        os.path.normpath(os.path.join(environment.top(globally), found["place"]))
    )
    copies = copy_folders(environment, globally=globally)
    options = [f"--host {each.host}" for each in copies if each.folder == folder]
    if not options and folder != environment.skills_folder(globally):
        return "correct those paths, and keep that with `skillyard patch`"
    if globally != work.options.globally:
        options.append("--global" if globally else "no --global")
    return f"they are there if you add it with {' and '.join(options)}"


def _variables(work: Installation, job: Unaudited, text: str) -> Iterator[_Unmet]:
    has_plugin = work.installed.entries[job.key].plugin
    help = None if has_plugin else "add the whole plugin with --plugin NAME"
    for variable in references.plugin_variables_in(text):
        name = variable.strip("${}")
        yield variable, f"uses `${{{name}}}`, which has a value only inside its plugin", help
