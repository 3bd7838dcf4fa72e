"""What one deep search may spend on this machine, over all its turns."""

from dataclasses import dataclass


class BudgetSpentError(Exception):
    """The work must end here: the budget is used up, or the search is over."""


@dataclass
class Budget:
    """What is left of each allowance."""

    files: int = 250_000
    bytes_read: int = 2 << 30
    matches: int = 1_000
    bytes_sent: int = 256 << 10
    stopped: bool = False

    @property
    def spent(self) -> bool:
        return min(self.files, self.bytes_read, self.matches, self.bytes_sent) < 0

    def check(self) -> None:
        if self.stopped or self.spent:
            raise BudgetSpentError

    def check_running(self) -> None:
        if self.stopped:
            raise BudgetSpentError
