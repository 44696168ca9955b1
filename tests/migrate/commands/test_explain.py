"""`migrate explain`."""

import pytest


@pytest.mark.parametrize("name", ["SM204", "sm204", "message-offset"])
def test_a_finding_is_explained_with_its_example_in_both_languages(sandbox, name):
    said = sandbox.migrate("explain", name).out
    parts = ["SM204", "by its position", "```python", "[-4]", "```typescript", "Read the last"]
    assert sorted(parts, key=said.index) == parts


def test_an_unknown_code_is_an_error(sandbox):
    done = sandbox.migrate("explain", "SM999")
    assert (done.status, done.out) == (2, "")
    assert "SM999" in done.err
