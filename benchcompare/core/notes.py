"""A caveat on an input or a result, which every report shows."""

from msgspec import Struct


class Note(Struct, frozen=True):
    """`message` is whole sentences."""

    code: str
    message: str
    prominent: bool = False  # It belongs at the top of a report.
    subject: str | None = None  # The file, kernel or machine that it is about.
