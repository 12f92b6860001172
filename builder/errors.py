"""The errors that users see. Each message names the cause and, where there is one, the fix."""


class BuilderError(Exception):
    """Root of every expected error."""


class InputError(BuilderError):
    """The request is wrong; repeating it will not help."""


class NotFoundError(InputError):
    """No collection, document, node, job or source has that name."""


class UnreadableError(InputError):
    """A file holds no text that can be read. It fails alone."""


class UnavailableError(BuilderError):
    """A service or model cannot be reached now. Nothing is lost, and the work is tried again."""
