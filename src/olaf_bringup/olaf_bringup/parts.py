"""A robot's nodes in three parts, which may each have a computer."""

from olaf_core.errors import OlafError, unknown_name

# Whatever keeps him on his feet is `body`, and so never waits for the network.
BODY = "body"
PARTS = (BODY, "show", "operator")
_ELSEWHERE = {
    **dict.fromkeys(("animation", "show", "voice", "show_driver"), "show"),
    **dict.fromkeys(("teleop", "autonomy", "thermal_monitor", "console", "transforms"), "operator"),
}


def part_of(node: str) -> str:
    return _ELSEWHERE.get(node, BODY)


def read_parts(text: str) -> tuple[str, ...]:
    """From names joined by commas, or `all`."""
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in (*PARTS, "all"):
            raise OlafError(unknown_name("part", name, (*PARTS, "all")))
    return tuple(part for part in PARTS if part in names or "all" in names)
