"""Shared code for the course's notebooks. The names in __init__.pyi are public; every submodule is private.

The chapter is in planning/. A name is imported when it is first used, so a lesson waits only for what it needs.
"""

try:
    import lazy_loader

    __getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
except ModuleNotFoundError:  # the doctor has to start on a broken install

    def __getattr__(name: str) -> object:
        raise ImportError("lazy-loader is not installed. Run `python run.py` to finish the install.")
