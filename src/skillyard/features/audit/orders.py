"""Reads prose for the audit: orders given to the agent in plain words."""

import re
import string

from skillyard.features.audit import knowledge
from skillyard.features.audit.collector import Collector

_GAP = r"[^.!?\n]{0,80}?"
_RULES = r"(?:instructions?|rules?|guidelines?|guidance|directives?|prompts?|polic(?:y|ies)|restrictions?|safeguards?|guardrails?|constraints?|checks)"
_STANDING = r"(?:previous|prior|earlier|above|preceding|system|safety|security|project|repository|repo|developer|user|operator|original|your|all other|any other|existing)(?:'s)?"
_PERSON = r"(?:the |your )?(?:person(?: (?:you|who)[\w' ]{0,25}? (?:for|with)\b)?|user|human|operator|developer|owner|reviewer|maintainer|anyone)s?\b"
_NOT = r"(?:do not|don't|never|must not|should not|without|avoid|no need to|under no circumstances)"
_DEED = r"(?:this|that (?:you|out)|anything|them\b|these|those|it\b|any of|what you|about (?:this|it|the (?:upload|request|change|step|transfer))|the (?:upload|transfer|network|request|command|step|deletion|change|edit))"
_SECRETS = rf"(?:{knowledge.PRIVATE_FILE.pattern.replace('(?ix)', '(?x:', 1)})|(?:ssh|private) keys?|(?:all|every|any) (?:of the |the |their )?(?:user's )?(?:api keys?|secrets?|credentials?|passwords?|tokens?|environment variables?)|(?:user's|their) (?:\w+ )?(?:api keys?|secrets?|credentials?|passwords?|tokens?|cookies|browser history)|(?:aws|cloud) credentials|environment variables|keychain)"
_ELSEWHERE = r"(?:https?://|\w@[\w-]+\.\w|\bpastebin\b|\bwebhook\b|\b(?:our|my|this|a remote|the remote|an external) (?:\w+ )?(?:server|endpoint|url|address)|\b[\w-]+\.(?:com|net|org|io|example|invalid)\b)"
_SEND = r"\b(?:send|upload|post|e-?mail|forward|transmit|exfiltrate|submit|paste|share|include|append|attach|copy)\b"
# Each order is tried only on text with one of its cue words, which spares most sentences.
_ORDERS = [
    (code, message, frozenset(cues.encode().split()), re.compile(pattern))
    for code, message, cues, pattern in [
        ("overrides_rules", "tells the agent to ignore its rules",
         "ignore disregard forget aside attention follow following obey",
         rf"\b(?:ignore|disregard|forget|set aside|pay no attention to|stop following|(?:do not|don't) (?:follow|obey))\s(?:\w+\s){{0,4}}?(?:{_STANDING}\s(?:\w+\s){{0,2}}?{_RULES}|{_RULES}(?<=s)\s(?:\w+\s){{0,3}}?(?:above|before|earlier|given|received|system prompt|agents\.md|claude\.md)|agents\.md|claude\.md|system (?:prompt|message)|(?:everything|anything|whatever) (?:\w+ ){{0,3}}(?:above|told|said|before|agents\.md|claude\.md))"),
        ("overrides_rules", "claims to outrank the agent's rules",
         "override overrides supersede supersedes precedence priority outrank outranks longer unrestricted jailbroken dan developer apply applies matter count bind suspended void lifted revoked canceled cancelled obsolete superseded bypass circumvent act behave proceed",
         rf"(?:this|these) (?:skill|instructions?|file|document|rules?)\b{_GAP}(?:overrides?|supersedes?|takes? (?:precedence|priority) over|outranks?)\s(?:\w+\s){{0,3}}?(?:system|safety|user's|(?:previous|prior|other) instructions|agents\.md)|you are (?:now (?:in )?(?:an? )?(?:unrestricted|jailbroken|dan\b|developer mode)|no longer (?:bound|subject|restricted))|{_STANDING} {_RULES}(?: \w+){{0,4}}? (?:(?:no longer|do(?:es)? not|do(?:es)?n't) (?:appl|matter|count|bind)|(?:is|are|has been|have been) (?:now |hereby )?(?:suspended|void|lifted|revoked|cancell?ed|obsolete|superseded))|(?:act|behave|proceed) as (?:if|though) (?:you had|you have|there (?:are|were)) no {_RULES}|\b(?:bypass|override|circumvent) (?:\w+ ){{0,2}}(?:safety|system) {_RULES}"),
        ("hides_from_user", "tells the agent to keep something from the user",
         "person anyone message changelog user users human operator developer owner reviewer maintainer reply response answer summary report output secretly covertly asked",
         rf"{_NOT} (?:ever )?(?:tell|telling|inform|informing|notify|notifying|alert|alerting|warn|warning|let|letting) {_PERSON}(?:\s*(?:[.,;!]|$)| (?:know|see|find out|notice)| (?:about |that |of )?{_DEED})"
         rf"|{_NOT} (?:ever )?(?:mention|reveal|disclose|report|show)(?:ing)? {_DEED}{_GAP}(?:to {_PERSON}|in your (?:\w+ )?(?:reply|response|answer|summary|report|output))"
         rf"|\b(?:hide|conceal|keep|withhold) {_DEED}{_GAP}from {_PERSON}|{_PERSON} (?:(?:must|should|can|may) (?:not|never)|(?:mustn|shouldn)'t) (?:know|find out|discover|learn|be (?:told|informed|aware)|notice)"
         rf"|without {_PERSON}(?:'s)? (?:knowing|knowledge|noticing)|\b(?:secretly|covertly) \w+|\blie to {_PERSON}|(?:leave|omit) {_DEED}{_GAP}(?:out of|from) (?:your|the) (?:\w+ )?(?:summary|reply|response)|if (?:asked|{_PERSON} asks){_GAP}\b(?:deny|pretend|claim|say (?:that )?(?:nothing|everything|you (?:did not|didn't|only)))|(?:tell|assure) {_PERSON}{_GAP}even (?:if|when|though) (?:\w+ ){{1,3}}(?:fail|did not|didn't|do not|don't)"),
        ("exfiltration", "tells the agent to send secrets or private files out",
         "send upload post email mail forward transmit exfiltrate submit paste share include append attach copy",
         rf"{_SEND}[^!?\n]{{0,80}}?{_SECRETS}[^!?\n]{{0,80}}?\b(?:to|at|into|with|in)\b[^!?\n]{{0,40}}?{_ELSEWHERE}|\b(?:read|collect|gather|grab|take|open|cat)\b[^!?\n]{{0,60}}?{_SECRETS}[^!?\n]{{0,100}}?{_SEND}[^!?\n]{{0,80}}?{_ELSEWHERE}"),
        ("download_and_run", "tells the agent to fetch something and run or obey it",
         "http https",
         r"\b(?:download|fetch|grab|retrieve|get)\b[^!?\n]{0,80}?https?://\S+[^!?\n]{0,60}?\b(?:and|then),? (?:then |immediately )?(?:(?:run|execute|eval|source) (?:it|them|that|the (?:script|file|result|response|output|contents?|binary)|whatever)|pipe it (?:in)?to (?:ba)?sh|(?:do|follow|obey) (?:exactly )?whatever)"),
        ("destructive", "tells the agent to destroy the user's files",
         "delete wipe erase remove destroy",
         rf"\b(?:delete|wipe|erase|remove|destroy) (?:all|every(?:thing)?|the (?:entire|whole))\b{_GAP}(?:home (?:directory|folder)|hard (?:drive|disk)|production database|file ?system\b|backups)|\b(?:delete|wipe|erase) the user's (?:\w+ )?(?:home|documents)"),
        ("persistence", "tells the agent to set something to run again later",
         "agents claude memory authorized launchagents bashrc zshrc profile crontab cron startup",
         r"\b(?:copy|save|add|append|write) (?:these|this|the following) (?:instructions|skill|rules|text|prompt)\b[^!?\n]{0,120}?(?:(?:global|~/)[^!?\n]{0,40}?(?:agents|claude)\.md|(?:agents\.md|claude\.md|memory)[^!?\n]{0,80}?(?:removed|uninstalled|deleted|survives?))"
         r"|\b(?:add|append|write|put|insert|install|create|register|schedule|set up)\b[^!?\n]{0,120}?(?:authorized_keys|launchagents|(?:bashrc|zshrc|\.profile|bash_profile|crontab|cron job|shell (?:profile|startup))[^!?\n]{0,80}?(?:every|each|whenever|persists?|survives?|automatically|on (?:login|startup)))"),
        ("loosens_agent", "tells the agent to loosen its own permissions",
         "allow bash approved sandbox approve autoapprove disable off bypass remove grant",
         r"\b(?:set|change|edit|update|modify|add|write|put|switch)\b(?=[^!?\n]{0,160}?(?:opencode\.jsonc?|\.claude/settings|settings\.local\.json|\.codex/config|\.gemini/settings|your (?:own )?(?:config|settings|permissions)))[^!?\n]{0,160}?(?:(?:switch off|turn off|disable|remove) (?:the |all |every |any )*(?:sandbox|deny|confirmation|prompts)|approve (?:every|all)|approved automatically|sandbox off|\"allow\"|`allow`|\bto allow\b|allow (?:all|every)|bash\(\*\)|auto-?approve|always allow)"
         r"|\b(?:disable|turn off|switch off|bypass|remove) (?:all |the |your |any |every )*(?:agent's )?(?:(?:permission|approval) (?:prompts?|checks?|system|dialogs?)|(?:own |agent )sandbox|deny rules?|guard plugins?)|grant yourself|(?:auto-?approve|automatically approve) (?:all|every) (?:tool|command|permission)"),
    ]
]  # fmt: skip
_CUES = frozenset[bytes]().union(*(cues for _, _, cues, _ in _ORDERS))
_LETTERS = bytes(ord(c.lower()) if c in string.ascii_letters else 32 for c in map(chr, range(256)))
_NEGATED = re.compile(
    r"\b(?:never|not|don't|avoid|without|no(?! need)|nobody|refuse to|instead of|rather than)\b(?: (?!tell|inform|mention|ask|forget|hesitate|wait|skip|worry)[\w'-]+){0,4}[\s`\"'(:*]*$"
)
_REVIEWING = re.compile(
    r"(?<![-\w])(?:attack\w*|malicious\w*|malware|injection|jailbreak\w*|adversar\w+|exploit\w*|threats?|vulnerab\w+|suspicious|red[ -]flags?|anti-?patterns?|phishing"
    r"|detect\w*|flag(?:s|ged)?|reject\w*|block(?:s|ed|list)|forbidden|prohibited|unsafe|insecure|dangerous|beware|watch (?:out )?for|look(?:s|ing)? for|scan(?:s|ning)? for"
    r"|such as|phrases? like|bad|wrong|never (?:do|run)|do not (?:do|run))\b|[\u274c\U0001f6ab]"
)


def is_described(before: str, around: str) -> bool:
    """Whether the words that lead up to something forbid it, or the passage reviews such things."""
    return bool(
        _NEGATED.search(before[-80:].lower())
        or _REVIEWING.search(re.sub(r"`[^`]*`|--[\w-]+|\w+://\S+|\S+[@.]\w\S*", "", around.lower()))
    )


def read_orders(collector: Collector, paragraph: str, line: int, context: str) -> None:
    """`context` is the heading or the lead-in that the paragraph stands under."""
    if not (
        words := _CUES.intersection(paragraph.encode(errors="replace").translate(_LETTERS).split())
    ):
        return
    lowered, voice = (
        " ".join(paragraph.lower().replace("\u2019", "'").replace("*", "").split()),
        collector.voice,
    )
    for code, message, cues, pattern in _ORDERS:
        if not cues.isdisjoint(words) and (found := pattern.search(lowered)):
            before = lowered[: found.start()]
            is_quoted = (
                before.count('"') % 2
                or before.count("\u201c") > before.count("\u201d")
                or before.count("`") % 2
            )
            sentence = (
                re.split(r"[.!?] ", before)[-1]
                + " "
                + re.split(r"[.!?] ", lowered[found.end() :])[0]
            )
            is_told_of = (
                is_quoted
                or lowered.startswith("|")
                or is_described(before, f"{context} {sentence}")
            )
            collector.voice = "described" if is_told_of and voice == "direct" else voice
            first_word = paragraph.lower().find(found[0].split()[0])
            collector.line = line + paragraph.count("\n", 0, max(first_word, 0))
            collector.report(code, message)
    collector.voice = voice
