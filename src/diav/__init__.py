"""diav learns concepts that people can read, and draws what any learner has learned.

`__init__.pyi` lists the public names. Each is imported at its first use, so that nobody waits for what
they do not need.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
