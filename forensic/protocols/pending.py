"""What one flow waits for, within a bound."""

from typing import TypeVar

Value = TypeVar("Value")

MOST_PENDING = 4096


class Pending(dict[object, Value]):
    def add(self, key: object, value: Value) -> None:
        """When it is full, the older half is forgotten."""
        if len(self) >= MOST_PENDING:
            for old in list(self)[: MOST_PENDING // 2]:
                del self[old]
        self[key] = value
