"""Errors whose message is written for the user."""


class UserError(Exception):
    """Bad input or a bad setting. The message names the cause and, where there is one, the remedy."""
