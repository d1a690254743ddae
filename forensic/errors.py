"""The one kind of failure that is the user's to fix."""


class InputError(Exception):
    """Bad usage or unreadable input. The message is one line that names the cause."""
