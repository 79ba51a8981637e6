"""Shared code for the course's notebooks. The names in __init__.pyi are public; every submodule is private.

The chapter is in planning/. A name is imported when it is first used, so a lesson waits only for what it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
