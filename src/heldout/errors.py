"""The error that users can mend."""


class InputError(ValueError):
    """Bad data or options. The message names the cause and the remedy."""
