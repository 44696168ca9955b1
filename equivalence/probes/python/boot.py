"""The probe's script. Loads the package under a name that cannot shadow one of the app's."""

import sys

if __name__ == "__main__":
    import os

    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) != os.path.realpath(here)]

    import importlib
    import types

    package = types.ModuleType("_supervisor_migrate_probe")
    package.__path__ = [here]
    sys.modules[package.__name__] = package
    importlib.import_module(f"{package.__name__}.server").serve()
