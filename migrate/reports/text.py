"""Small helpers for text that a person reads."""


def printable(text: str) -> str:
    """One line that cannot move the cursor, ring, or reorder itself: such characters are spelled."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
