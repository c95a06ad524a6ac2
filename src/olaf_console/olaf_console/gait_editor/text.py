"""A style as the text of a gait file, laid out as one would write it by hand."""

import math
from itertools import takewhile

import yaml

from olaf_motion.style import Sample, Style


def heading_of(text: str) -> str:
    """The comment at the top of a file."""
    lines = (line.strip() for line in text.splitlines() if line.strip() not in ("", "---"))
    return "".join(f"{line}\n" for line in takewhile(lambda line: line.startswith("#"), lines))


def style_text(style: Style, heading: str = "") -> str:
    """The sample in place comes first, and each other one says only how it differs from that."""
    samples = sorted(style.samples.items(), key=lambda item: any(item[1].velocity))
    defaults = Sample.model_construct().model_dump(mode="json")
    base = samples[0][1].model_dump(mode="json")
    lines = [f"format: {style.format}", "samples:"]
    for name, sample in samples:
        moves = any(sample.velocity)
        key = _flow([name])[1:-1]
        lines += [f"  {key}:", "    <<: *base"] if moves else [f"  {key}: &base"]
        lines += [
            f"    {field}: {_flow([value])[1:-1]}"
            for field, value in sample.model_dump(mode="json").items()
            if value != (base if moves else defaults).get(field)
        ]
    return heading + "\n".join(lines) + "\n"


def _flow(value: object) -> str:
    return yaml.safe_dump(
        value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf
    ).strip()
