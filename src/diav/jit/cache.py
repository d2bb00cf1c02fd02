"""The cache of compiled kernels, whose faults cost a compile and nothing more."""

from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache


class ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's own raises for ever once a file is cut short, and ends the job if the disk is full."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, or `None`."""
        try:
            found = super().load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None
        # Two first runs at once may give one file's name to different argument types.
        return found if found and found.signature.args == tuple(signature) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Keep it if that is possible."""
        with suppress(Exception):
            super().save_overload(signature, compiled)
