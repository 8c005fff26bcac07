"""Errors that a user can fix. The command line prints their message and exits 2."""


class BenchcompareError(Exception):
    """Base of every expected error."""


class SettingsError(BenchcompareError, ValueError):
    """An option or a configuration file is wrong."""


class CommandError(BenchcompareError):
    """A benchmark command of `measure` failed."""


class InputError(BenchcompareError, ValueError):
    """A result file cannot be used. The message names the file, the place and the cause."""


class MetricError(InputError):
    """One kernel is a mean in one file, and another statistic in another."""


class UnknownFormatError(InputError):
    """No reader recognises the file."""


class EmptyResultsError(InputError):
    """The file is in a known format, but lists no kernel."""


class NoTimingsError(InputError):
    """The file is recognised but holds no kernel timings, so a folder may skip it."""


class ForgeError(BenchcompareError):
    """A request to GitHub, GitLab or Gitea failed."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class LostResponseError(ForgeError):
    """No proper answer came, so the request may or may not have taken effect."""
