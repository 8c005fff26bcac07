"""Shorthand for the tests of single readers."""

import pytest
from support import rows, write

from benchcompare import BenchcompareError, compare


def read(content, **options):
    return rows(compare(write("file", content), **options))


def times(content, **options):
    """Each kernel's value, or its verdict where it has none."""
    return {name: row.head or row.verdict for name, row in read(content, **options).items()}


def pair(base, head, **options):
    return compare(write("base", base), write("head", head), **options)


def error(content, message, **options):
    with pytest.raises(BenchcompareError, match=message):
        read(content, **options)
