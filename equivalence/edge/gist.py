"""Reduces what an app printed or sent to the words that are known to be harmless.

Any other word may be a key or a password, and no verdict depends on it. So it becomes `…`.
"""

import re
from collections.abc import Collection

from equivalence.redaction import without_secrets

GAP = "…"
PLAIN_WORDS = frozenset(
    """
    a agent agents ai answer args assistant call calls characters command content count data
    directory done error errors event failed false file found human id in message messages model
    module name named no node none not null ok or passed ran result role skipped step steps stored
    such system test tests text the to token tokens tool tools total true type update user
    """.split()  # noqa: SIM905
)
LABEL = r"⟦[^⟧]*⟧"
FIELD = r"""\\?["'][A-Za-z_]{1,24}\\?["']:"""
WORD = r"""[^\s"'\\{}\[\](),⟦]+"""
PIECE = re.compile(rf"(?P<kept>{LABEL}|{FIELD}|\\[nt])|{WORD}")
COUNT = re.compile(r"\d{1,3}%?")
RULE = re.compile(r"([-=*#_|>.~])\1*")
GAPS = re.compile(rf"{GAP}(?:[\s,'\\]*{GAP})+")
# The interpreter words these itself, from names in the code.
INTERPRETERS_ERRORS = re.compile(
    r"(Attribute|Import|Index|Key|ModuleNotFound|Name|Reference|Type|UnboundLocal)Error: "
    r"|\w*Error: (migrate check stopped|Cannot find (module|package))"
)
LIKE_A_TOKEN = re.compile(r"(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{12,}")


def label(text: str) -> str:
    """Mark a text of ours, so that `gist` keeps it and writes it as `<text>`."""
    return f"⟦{text}⟧"


def gist(line: str, known_words: Collection[str] = ()) -> str:
    """Keep labels, fields' names, small numbers, punctuation, and plain or known words.

    `Using sk-1234 for 7 messages` becomes `… 7 messages`. `known_words` are in lower case.
    """

    def harmless_form(piece: re.Match[str]) -> str:
        word = piece[0].strip(".:!?*").lower()
        is_known = word in PLAIN_WORDS or word in known_words
        if piece["kept"] or is_known or not word or COUNT.fullmatch(word) or RULE.fullmatch(word):
            return piece[0]
        return GAP

    reduced = GAPS.sub(GAP, PIECE.sub(harmless_form, line))
    return reduced.replace("⟦", "<").replace("⟧", ">")


def error_gist(error: str) -> str:
    """Reduce `Kind: message`. An app or a driver may have put anything in its own messages."""
    if INTERPRETERS_ERRORS.match(error):
        return LIKE_A_TOKEN.sub(GAP, without_secrets(error))
    kind, colon, message = error.partition(": ")
    return f"{kind}{colon}{gist(message)}"
