"""SM5xx: files that the command passes over."""

from codemods.model.findings import Code

SKIPPED_FILE = Code(
    "SM501",
    "skipped-file",
    "note",
    "This file names the library, but is ignored, excluded, or outside the project.",
    "If it is code that you run, migrate it too, or keep the library installed. An ignored file "
    "is migrated when you name it: `migrate apply FILE`.",
)
