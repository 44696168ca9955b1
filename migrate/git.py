"""What git knows about a folder. Every answer is empty where git is missing or refuses."""

import os


def unignored_files(root: str) -> set[str] | None:
    """List the tracked files, even ignored ones, and the new ones that no pattern ignores."""
    # A pattern such as `*` matches the top of the repository too, which cannot be ignored.
    if not os.path.exists(os.path.join(root, ".git")) and ignored_paths(root, [root]):
        return None
    listed = _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if listed is None else set(listed)


def may_be_sparse(top: str | None) -> bool:
    """Whether the checkout may be sparse, found without running git.

    In a linked work tree, `.git` is a file, and only git can tell.
    """
    marks = (f"{top}/.git", f"{top}/.git/info/sparse-checkout")
    return top is not None and any(map(os.path.isfile, marks))


def sparse_files(root: str) -> list[str]:
    """List the tracked files that a sparse checkout leaves out."""
    tagged = _git(root, "ls-files", "-z", "-t") or []
    flagged = (entry[2:] for entry in tagged if entry.startswith("S "))
    return [path for path in flagged if not os.path.lexists(os.path.join(root, path))]


def ignored_paths(top: str, paths: list[str]) -> list[str]:
    return _git(top, "check-ignore", "-z", "--stdin", given=paths) or []


def _git(folder: str, *arguments: str, given: list[str] | None = None) -> list[str] | None:
    import subprocess  # A scan that finds nothing never gets here.

    # A hook's variables would point git at another tree, and a file monitor is the user's program.
    environment = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=environment,
            input=os.fsencode("\0".join(given or [])),
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout).split("\0")[:-1]
