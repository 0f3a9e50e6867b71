"""What to do about a YAML value that is misread."""

QUOTE_IT = "put the value in double quotes"
_AS_A_BLOCK = "write `>-` after the key, and the value on an indented line below it"


def quoting_advice(line: str) -> str:
    """Quotes around a value that has quotes or backslashes would only break it in another way."""
    _, _, value = line.partition(":")
    return _AS_A_BLOCK if '"' in value or "\\" in value else QUOTE_IT
