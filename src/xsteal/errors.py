"""The one exception that stands for a user's mistake."""


class InputError(ValueError):
    """A setting or file that cannot be used. The message names it, what was found and what to do.

    The commands print it without a traceback.
    """
