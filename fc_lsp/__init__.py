"""A language server that answers "where is the code that does X?"."""

__version__ = "0.1.0"
