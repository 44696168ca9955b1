"""Takes out of a text what differs from one run to the next."""

import datetime
import hashlib
import re
from functools import cache, lru_cache

DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%d.%m.%Y")
WORDY_DATE_FORMATS = ("%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%Y年%m月%d日")
VOLATILE = re.compile(
    r"\b[0-9a-f]{8}-[0-9a-f]{4}-[1-47][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}\b"
    r"|(?<= at )0x[0-9a-f]{6,}|(?<!\d)\d\d:\d\d:\d\d(?:\.\d+)?|\b1[6-9]\d{8}\.\d+"
)


def short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


@lru_cache(maxsize=4096)
def steady(text: str, folder: str) -> str:
    """Take today's date, times, random ids, addresses and the app's folder out of a text."""
    text = text.replace(folder, "<app>")
    return VOLATILE.sub("<varies>", _dates_near(datetime.date.today()).sub("<today>", text))


@cache
def _dates_near(today: datetime.date) -> re.Pattern[str]:
    """Build a pattern for the present date and time in any zone, which prompts often hold."""
    days = [today + datetime.timedelta(offset) for offset in (-1, 0, 1)]
    spellings = {day.strftime(form) for day in days for form in DATE_FORMATS + WORDY_DATE_FORMATS}
    spellings |= {spelling.replace(" 0", " ") for spelling in spellings}
    dates = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    weekday = r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,? )?"
    return re.compile(rf"{weekday}(?:{dates})(?:(?:T|,? | at )[\d:.]{{4,}}(?: [AP]M)?)?")
