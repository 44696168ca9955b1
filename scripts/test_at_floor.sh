#!/usr/bin/env bash
# Runs the tests of the Python helpers on the oldest releases that a migrated project may have.
# Run it in the development environment, which has uv, with Python 3.10 and 3.11 installed.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

floors=$(python -c '
from codemods.knowledge.packages.pypi import HELPER_FLOORS
print(*(f"{name}>={version}" for name, version in HELPER_FLOORS.items()))')

# Usage: run_tests PYTHON PYTEST_ARGUMENT...
run_tests() {
    local environment="build/floor-$1"
    python -m uv venv --quiet --allow-existing --python "$1" "$environment"
    # Named here, these three are resolved to their lowest releases too.
    python -m uv pip install --quiet --python "$environment" --resolution lowest-direct \
        $floors "langchain-core>=1" "langgraph>=1" "langgraph-prebuilt>=1" \
        "langgraph-supervisor>=0.0.31" "langgraph-swarm>=0.1" "langchain-openai>=1" "pytest>=8"
    "$environment/bin/python" -m pytest -q --noconftest "${@:2}"
}

run_tests 3.11 tests/codemods/python/runtime "$@"
# On 3.10, LangGraph itself cannot run many of the other tests' async apps.
run_tests 3.10 tests/codemods/python/runtime/test_providers.py "$@"
