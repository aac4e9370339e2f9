"""Is installed beside the scripts under each name that a module had before the package did.

So a script that has `from results.summary import read_summary` keeps working.
"""

import importlib
import pkgutil
import sys

module = sys.modules[__name__] = importlib.import_module(f"brokersim.{__name__}")
for part in pkgutil.iter_modules(getattr(module, "__path__", [])):
    sys.modules[f"{__name__}.{part.name}"] = importlib.import_module(
        f"{module.__name__}.{part.name}"
    )
