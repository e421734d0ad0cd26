class StackError(Exception):
    """The message is one sentence that names the cause and the fix."""
