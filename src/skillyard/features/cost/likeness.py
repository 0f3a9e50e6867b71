"""Finds descriptions that say nearly the same, without comparing every pair."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

_LIKENESS = 0.8
_MOST_CANDIDATES = 20


def near_duplicates(descriptions: Mapping[str, str]) -> list[list[str]]:
    """Groups of ids whose descriptions share four fifths of their words with the first one's."""
    words = {id: set(re.findall(r"\w+", text.lower())) for id, text in descriptions.items()}
    frequency = Counter(word for own in words.values() for word in own)
    groups: dict[str, list[str]] = {}
    leaders: dict[str, list[str]] = defaultdict(list)
    for id, own in words.items():
        # Two sets that are this alike must share one of their rarest words.
        rarest = sorted(own, key=lambda word: (frequency[word], word))
        rarest = rarest[: int(len(own) * (1 - _LIKENESS)) + 2]
        candidates = (other for word in rarest for other in leaders[word][-_MOST_CANDIDATES:])
        for other in dict.fromkeys(candidates):
            shared = len(own & words[other])
            if shared >= _LIKENESS * (len(own) + len(words[other]) - shared):
                groups[other].append(id)
                break
        else:
            groups[id] = [id]
            for word in rarest:
                leaders[word].append(id)
    return [group for group in groups.values() if len(group) > 1]
