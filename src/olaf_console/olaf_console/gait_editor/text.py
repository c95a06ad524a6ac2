"""A style as the text of a gait file, laid out as one would write it by hand."""

from itertools import takewhile
from typing import Any

from olaf_core.editing import anchored, inherit, inline, yaml_text
from olaf_motion.style import GaitSample, Style


def heading_of(text: str) -> str:
    """The comment at the top of a file."""
    lines = (line.strip() for line in text.splitlines() if line.strip() not in ("", "---"))
    return "".join(f"{line}\n" for line in takewhile(lambda line: line.startswith("#"), lines))


def style_text(style: Style, heading: str = "") -> str:
    """The sample in place comes first, and each other one says only how it differs from that."""
    samples = sorted(style.samples.items(), key=lambda item: any(item[1].velocity))
    defaults = GaitSample.model_construct().model_dump(mode="json")
    base = samples[0][1].model_dump(mode="json")
    anchor = anchored(_differences(samples[0][1], defaults), "base")
    entries = {samples[0][0]: anchor}
    entries |= {name: inherit(_differences(sample, base), anchor) for name, sample in samples[1:]}
    return heading + yaml_text({"format": style.format, "samples": entries})


def _differences(sample: GaitSample, usual: dict[str, Any]) -> dict[str, Any]:
    fields = sample.model_dump(mode="json")
    return {field: inline(value) for field, value in fields.items() if value != usual.get(field)}
