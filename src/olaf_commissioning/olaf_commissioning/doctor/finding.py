"""The result of one check."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    status: Literal["ok", "warning", "failed"]
    check: str
    subject: str
    detail: str
    remedy: str = ""
