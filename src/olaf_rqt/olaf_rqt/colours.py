"""The colour of each level. All are legible on light and on dark themes."""

from olaf_rqt.board import Level

COLOURS = {
    Level.OK: "#2e8b57",
    Level.WARN: "#d97706",
    Level.ERROR: "#dc2626",
    Level.STALE: "#9a9a9a",
}
