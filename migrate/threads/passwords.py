"""Keeps passwords out of the output, wherever one may be quoted."""

import re

MAY_HOLD_PASSWORD = re.compile(r"://|password\s*=|:\S*@", re.IGNORECASE)
IN_URL = re.compile(r"(://[^\s:/]{0,200}:)\S{0,500}@")
AS_SETTING = re.compile(r"(password\s?=\s?)('[^']*'|\S+)", re.IGNORECASE)


def without_passwords(text: str) -> str:
    return AS_SETTING.sub(r"\1***", IN_URL.sub(r"\1***@", text))
