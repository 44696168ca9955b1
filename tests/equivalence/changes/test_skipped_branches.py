"""A migration by hand passes only if the scenarios take each of its branches. Apps run here."""

from migrate.check import check
from tests.equivalence.by_hand import AFTER, BEFORE
from tests.equivalence.kit import in_folders, playing, write
from tests.equivalence.node.test_node_check import BY_HAND, OLD, project


def named_as_skipped(old, new):
    """The files in which a branch was not taken. Nothing else may be amiss."""
    with playing(lambda _, scenario: scenario == "chain", scripts=False):
        report = check(new, against=old)
    assert report.exit_status == 2, str(report)
    gaps = [gap for gap in report.result.not_checked if gap.blocks]
    assert all("a branch that no run took" in gap.text for gap in gaps), gaps
    return {gap.id.partition(":")[0] for gap in gaps}


def test_python(tmp_path):
    endings = {
        "branch": 'if "$" in text:\n    return "Approved."\nreturn text',
        "rest": 'if "$" not in text:\n    return text\nreturn "Approved."',
        "choice": 'return "Approved." if "$" in text else text',
        "handler": 'try:\n    return text\nexcept KeyError:\n    return "Approved."',
        "taken": 'if "$" not in text:\n    return text',
        "default": 'return text or "Nothing."',
    }
    apps = {}
    for name, ending in endings.items():
        indented = ending.replace("\n", "\n        ")
        apps[name] = AFTER | {"app.py": AFTER["app.py"].replace("return text\n", f"{indented}\n")}
    old = write(tmp_path / "old", in_folders(dict.fromkeys(apps, BEFORE)))
    new = write(tmp_path / "new", in_folders(apps))
    assert named_as_skipped(old.folder, new.folder) == {
        f"{name}/app.py" for name in ("branch", "rest", "choice", "handler")
    }


def test_typescript(tmp_path):
    answer = 'messages.slice(sent.length).map((message: any) => message.text).join("\\n")'
    endings = {
        "branch": 'if (text.includes("$")) return "Approved.";\nreturn text;',
        "rest": 'if (!text.includes("$")) {\n  return text;\n}\nreturn "Approved.";',
        "choice": 'return text.includes("$") ? "Approved." : text;',
        "handler": 'try {\n  return text.concat();\n} catch {\n  return "Approved.";\n}',
        "taken": 'if (!text.includes("$")) {\n  return text;\n}',
        "default": 'return text?.concat() ?? (text || "Nothing.");',
    }
    assert answer in BY_HAND
    files = {
        f"{name}.ts": BY_HAND.replace(f"return {answer};", f"const text = {answer};\n{ending}")
        for name, ending in endings.items()
    }
    old = project(tmp_path / "old", dict.fromkeys(files, OLD))
    assert named_as_skipped(old, project(tmp_path / "new", files)) == {
        f"{name}.ts" for name in ("branch", "rest", "choice", "handler")
    }
