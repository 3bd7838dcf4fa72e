"""What a pasted text was found to hold."""

from typing import NamedTuple


class Function(NamedTuple):
    """As a frame names it, less the marks of lambdas, generics and the like. Any part may be empty."""

    name: str = ""
    owner: str = ""
    package: str = ""  # Of the JVM, .NET or Go.


class Mention(NamedTuple):
    """A file that the text names, perhaps with a line."""

    path: str  # With `/`. Empty for a frame that names only its function.
    line: int | None = None  # From 0.
    function: Function = Function()
    callee: str = ""  # The name of the function that this frame called.
    echo: str = ""  # Holds the line's source, if the trace shows it.
    is_link: bool = False

    @property
    def is_frame(self) -> bool:
        return self.line is not None or bool(self.function.name)


class Message(NamedTuple):
    """What a program said."""

    text: str
    line: str  # With the prefix and fields around it, which its string in the source may hold too.


class Paste(NamedTuple):
    text: str  # Without colour codes, and with escaped traces written out.
    is_pasted: bool = False
    is_output: bool = False  # Mostly what a program printed, as opposed to a report written around it.
    mentions: tuple[Mention, ...] = ()  # The frames, the failing one first; then the files named without a line.
    messages: tuple[Message, ...] = ()  # The gravest first.
