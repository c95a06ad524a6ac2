"""Shows: their files, their checks, and giving their cues."""
