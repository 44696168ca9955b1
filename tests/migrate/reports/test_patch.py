import random

from codemods.model.workspace import FileChange
from migrate.reports.patch import patch

NAMES = ["plain", "two words", "équipe/un", 'quo"te', "back\\slash", "tab\tbed", "new\nline"]
PIECES = [b"a", b"b", b"--- c", b"\xe9", b"\f", b"\0", b"\r", b"\r\n", *[b"\n"] * 5]


def test_git_applies_the_patch_of_any_change_byte_for_byte(sandbox):
    chance = random.Random(0)

    def content(longest):
        return b"".join(chance.choices(PIECES, k=chance.randint(0, longest)))

    changes = [FileChange("empty.py", None, b"")]
    for number in range(200):
        start, end = content(60), content(60)
        before = None if number % 10 == 0 else start + content(4) + end
        after = start + content(4) + end + content(1)
        if after != before:
            changes.append(FileChange(f"{chance.choice(NAMES)}{number}.py", before, after))
    changes.append(FileChange("wide.txt", *(t.encode("utf-16") for t in ("a\r\nb\r\n", "c\r\n"))))
    sandbox.write({c.path: c.before for c in changes if c.before is not None})
    sandbox.git("apply", "--whitespace=nowarn", given=patch(changes))
    assert sandbox.files() == {change.path: change.after for change in changes}


def test_a_patch_shows_only_the_lines_near_a_change():
    before = b"".join(b"%d\n" % number for number in range(1, 10))
    assert patch([FileChange("a.py", before, before.replace(b"9\n", b"x"))], "api/") == (
        b"diff --git a/api/a.py b/api/a.py\n--- a/api/a.py\n+++ b/api/a.py\n@@ -6,4 +6,4 @@\n"
        b" 6\n 7\n 8\n-9\n+x\n\\ No newline at end of file\n"
    )
