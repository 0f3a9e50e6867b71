"""What `add` takes from a source, and what stays behind."""

from skillyard.core.lock_keys import Key
from skillyard.errors import UsageError
from skillyard.features.share.choosing_parts import PartChooser
from skillyard.features.share.choosing_plugins import PluginChooser
from skillyard.features.share.choosing_skills import SkillChooser
from skillyard.features.share.fetching import Opened
from skillyard.features.share.installation import Installation
from skillyard.features.share.offer import Offer, Wishes
from skillyard.features.share.taking import Taking


def offer_of(work: Installation, opened: Opened, wishes: Wishes) -> Offer:
    offer = Offer()
    if opened.tree is None:
        if wishes.parts or wishes.plugins:
            raise UsageError("an index offers only skills", help="name one with --skill")
        keys = dict.fromkeys(wishes.skills, wishes.name) if wishes.name else {}
        offer.versions = work.fetcher.from_index(opened, wishes.skills, keys)
        offer.asked = list(offer.versions)
        return offer
    taking = Taking(work, offer, opened, wishes)
    if opened.origin.part:
        PartChooser(taking).take_file(Key.of(opened.origin.part), opened.origin.folder)
    elif wishes.is_narrow:
        SkillChooser(taking).take_named(wishes.skills)
        PartChooser(taking).take_picked(wishes.parts)
        PluginChooser(taking).take_named(wishes.plugins)
    else:
        plugins = PluginChooser(taking)
        SkillChooser(taking).take_usual(plugins.published_skills())
        if not wishes.skills_only:
            PartChooser(taking).take_usual()
            plugins.name_the_rest()
    return offer
