"""The probe's script. Loads the package under a name that cannot shadow one of the app's.

For the user's command it runs as `sitecustomize`, in each Python process that the command starts.
"""

import sys

if __name__ in ("__main__", "sitecustomize"):
    import os

    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) != os.path.realpath(here)]

    import importlib
    import types

    package = types.ModuleType("_supervisor_migrate_probe")
    package.__path__ = [here]
    sys.modules[package.__name__] = package
    server = importlib.import_module(f"{package.__name__}.server")
    (server.serve if __name__ == "__main__" else server.join_command)()
