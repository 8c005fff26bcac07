"""Keep users' text as text, in terminals, CI logs and Markdown."""

from __future__ import annotations

import re

from benchcompare.core.phrases import clipped

_MESSAGE_LENGTH = 1000
_GIST_LENGTH = 240
_CAUSE = re.compile(r"(\berror|Error|Exception|\bpanic)\b:.*")
# A word or number that no Markdown dialect or forge links, mentions or formats.
_PLAIN_WORD = re.compile(
    r"(?!gh-\d|[0-9a-f]{7,}\b)\(?[+±-]?[a-z0-9][a-z0-9,'-]*(\.\d+)?[%x]?[).,;:]*", re.IGNORECASE
)


def printable(text: str) -> str:
    """On one line, with control characters spelled out and no `##[command]` for a CI runner."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return text.replace("##[", "## [")


def gist(text: str) -> str:
    """A long text on one short line: how it starts, then the line of a log that gives the cause."""
    if len(text) <= _GIST_LENGTH:
        return " ".join(text.split()) if "\n" in text else text
    start = " ".join(text[: 2 * _GIST_LENGTH].split())
    causes = [match[0] for match in _CAUSE.finditer(text)]
    # A wrapper's "RuntimeError: Error building extension" says less than the compiler's own line.
    cause = next((line for line in causes if line.startswith("error:")), "".join(causes[-1:]))
    if not cause or cause[:80] in start[:_GIST_LENGTH]:
        return f"{start[: _GIST_LENGTH - 1]}…"
    return f"{start[: _GIST_LENGTH // 4]}… {cause[: _GIST_LENGTH * 3 // 4]}"


def log_line(line: str) -> str:
    """GitHub's runner obeys a line that starts with `::`, even an indented one."""
    return re.sub(r"^(\s*)::", r"\1: :", line)


def code(text: str) -> str:
    """A Markdown code span, where mentions, references and HTML are inert."""
    text = printable(text)
    if not text.strip():
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or text != text.strip() else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(message: str) -> str:
    """Markdown for a sentence that may quote users' text: all but plain words become code."""
    words = []
    for word in printable(clipped(message, _MESSAGE_LENGTH)).split():
        body = word.rstrip(".,;:") or word
        words.append(word if _PLAIN_WORD.fullmatch(word) else code(body) + word[len(body) :])
    return " ".join(words)


def block(lines: str) -> str:
    """A fenced block. It is indented, so that no line of it can be a forge's slash command."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", lines)), default=0))
    return "\n".join(f" {line}" for line in (fence, *map(printable, lines.splitlines()), fence))


def summary(title: str) -> str:
    """The title of a fold, where Markdown does not apply: only plain words are kept."""
    return " ".join(word for word in title.split() if _PLAIN_WORD.fullmatch(word))


def cell(markdown: str) -> str:
    """In a table, a pipe ends the cell even inside a code span."""
    return markdown.replace("|", "\\|")
