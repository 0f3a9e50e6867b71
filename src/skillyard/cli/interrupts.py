"""Recognises Ctrl-C, which does not always arrive as a plain `KeyboardInterrupt`."""

# What a shell reports for a program that SIGINT ended.
INTERRUPTED = 130


def is_interrupt(error: BaseException | None) -> bool:
    """Whether Ctrl-C caused this error.

    A task group wraps it in an exception group, and an import may turn it into another error.
    """
    if error is None:
        return False
    if isinstance(error, KeyboardInterrupt):
        return True
    if isinstance(error, BaseExceptionGroup) and any(map(is_interrupt, error.exceptions)):
        return True
    return is_interrupt(error.__context__)
