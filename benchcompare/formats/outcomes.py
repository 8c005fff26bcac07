"""The columns in which a table says that a row went wrong, whatever the time beside them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from benchcompare.formats.headers import words_of
from benchcompare.formats.table import FLAGS, Table

# What the words of a title are, joined with spaces.
_FAILURE = re.compile(
    r"((is|has|was|last|compile|compilation|build|run|runtime|launch|cuda|hip) )?"
    r"(err|errors?|exception|fail|failed|failures?|crash|crashed|incorrect|wrong|mismatch(es)?"
    r"|oom|timed out|traceback|skipped|(exit|return) ?(code|status))"
    r"( (msg|message|text|reason|type|code|count|occurred))?"
)
_SUCCESS = re.compile(
    r"((is|output|outputs|result|test|check|numerics|accuracy|run|build) )?"
    r"(ok|correct|correctness|pass|passed|success|successful|succeeded|valid|validated|verified"
    r"|compiled|match|matches|allclose|verification|validation|verify|check)"
    r"( (result|output|check|passed))?"
)
_STATUS = re.compile(r"(\w+ )?(status|outcome)|result")

# What cells say.
_FINE = re.compile(
    r"ok(ay)?|pass(ed)?|success(ful)?|succeeded|done|completed?|finished|correct|valid|good|true|yes"
    r"|[\u2713\u2714\u2705]"
)
_NOTHING = re.compile(r"|-|none|null|nan|n/?a|\[\]|\{\}")
_WRONG = re.compile(
    r"fail|err|crash|panic|time.?out|timed|oom|wrong|incorrect|invalid|mismatch|abort|kill|skip"
    r"|cancel|exception|unsupported|not |out of|seg[fv]|^false$|^no$|[\u2717\u2718\u274c]"
)
_FRACTION = re.compile(r"[+-]?(\d*[.,]\d*[1-9]\d*(e[+-]?\d+)?|\d+([.,]0*)?e-\d+)")


def is_outcome(title: str) -> bool:
    return any(pattern.fullmatch(_words(title)) for pattern in (_FAILURE, _SUCCESS, _STATUS))


def failures_in(table: Table, titles: Iterable[str] | None = None) -> dict[int, str]:
    """Why each row failed, from `titles` or else from every column of outcomes."""
    titles = list(filter(is_outcome, table.header) if titles is None else titles)
    table.load(*titles)
    failures: dict[int, str] = {}
    # An error's own text says more than a flag does.
    for title in sorted(titles, key=lambda title: not _FAILURE.fullmatch(_words(title))):
        texts = table.text(title)
        distinct = set(texts)
        judge = _judge(table, title, distinct)
        if reasons := {text: reason for text in distinct if (reason := judge(text))}:
            found = {row: reasons[text] for row, text in enumerate(texts) if text in reasons}
            failures = found | failures
    return failures


def _words(title: str) -> str:
    return " ".join(words_of(title))


def _judge(table: Table, title: str, texts: set[str]) -> Callable[[str], str]:
    """A function from a cell to the reason why its row failed, which is empty if it did not."""
    words = _words(title)
    any_fine = any(_FINE.fullmatch(text.lower()) for text in texts)

    def failure(text: str) -> str:
        said = text.lower()
        # A fraction under `error` is an error bar, or the distance from a reference.
        if FLAGS.get(said) is False or _NOTHING.fullmatch(said) or _FRACTION.fullmatch(said):
            return ""
        if said in FLAGS or said.lstrip("-").isdecimal():
            return f"{title} is {text}"
        return "" if _FINE.fullmatch(said) else text

    def status(text: str) -> str:
        said = text.lower()
        if _NOTHING.fullmatch(said) or _FINE.fullmatch(said):
            return ""
        if _SUCCESS.fullmatch(words) and said in FLAGS:
            return "" if FLAGS[said] else f"{title} is {text}"
        if re.fullmatch(r"[+-]?[\d.]+(e[+-]?\d+)?", said):  # An exit code, or a computed result.
            return f"{title} is {text}" if words != "result" and FLAGS.get(said, True) else ""
        if any_fine or _WRONG.search(said):
            return f"{title} is {text}"
        cause = f"{title} is {text!r:.60}, which may or may not be a failure; write ok or failed"
        raise table.error(table.text(title).index(text), cause)

    return failure if _FAILURE.fullmatch(words) else status
