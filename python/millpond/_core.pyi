# The compiled module is private and untyped; the modules that wrap it give the types.
from typing import Any

def __getattr__(name: str) -> Any: ...
