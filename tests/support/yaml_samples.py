"""Seeded frontmatter of the kinds that people type, well or badly."""

from random import Random

_WORDS = [
    *["Use", "when", "the", "PDF", "a-b", "v1.2", "café", "日本語"] * 6,
    *(
        "x:",
        "http://a.b/c",
        "#tag",
        "C#",
        "it's",
        '"so"',
        "[a]",
        "{b}",
        "a,",
        "*",
        "&x",
        "- ",
        "a?",
    ),
    *("|", ">", "%", "@me", "`c`", "!", "\\n", "\t", " ", "12", "true", "null", "~", "1e3", "010"),
    *("1:30", "2024-01-02", "0x1F", "1_0", ".5", "...", "\u00a0", "\U0001f600"),
]
_KEYS = ["name", "description", "license", "allowed-tools", "metadata", "x_1", "Title", "true"]


def sample(seed):
    random = Random(seed)
    keys = random.sample(_KEYS, random.randint(1, 4))
    keys += random.choices(keys, k=random.random() < 0.05)
    text = "".join(f"\n{key}:{_value(random)}" for key in keys)
    return text.replace("\n", "\r\n") + "\r" if random.random() < 0.1 else text


def _value(random):
    def words():
        return " ".join(random.choices(_WORDS, k=random.randint(1, 4)))

    forms = [
        *[" {}"] * 10,
        *(' "{}"', ' "{}"', " '{}'", "", "{}", " {} ", " {}\n  {}", " {}\n{}", " {}\n\n# note"),
        *(" >\n  {}\n  {}", " |-\n  {}\n\n  {}", "\n  a: {}\n  b: {}", "\n  - {}\n  - {}"),
        *("\n- {}", " [{}, {}]", "\n\ta: {}", ' "{}\n  {}"', ' "{}" b: {}'),
    ]
    return random.choice(forms).format(words(), words())
