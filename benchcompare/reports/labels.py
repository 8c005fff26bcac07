"""How every report names a kernel."""

from typing import Protocol


class Named(Protocol):
    @property
    def kernel(self) -> str: ...
    @property
    def suite(self) -> str | None: ...
    @property
    def machine(self) -> str | None: ...


def kernel_label(row: Named, with_suite: bool, with_machine: bool) -> str:
    """`suite/kernel on machine`, without the parts that are not wanted or not known."""
    name = f"{row.suite}/{row.kernel}" if row.suite and with_suite else row.kernel
    return f"{name} on {row.machine}" if row.machine and with_machine else name
