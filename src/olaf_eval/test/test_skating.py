import json

import numpy as np
import pytest

from olaf_cli.main import main
from olaf_eval.suites.skating import CUT_OFF, impact_intensity


@pytest.mark.parametrize(("hertz", "passed"), [(2, 1.0), (CUT_OFF, 0.5)])
def test_the_impact_of_a_sine_is_its_slope_s_rms_after_the_filter(hertz, passed):
    rate = 2 * np.pi * hertz
    force = 100 + 10 * np.sin(rate * np.arange(4001) * 0.001)
    assert impact_intensity(force, 0.001) == pytest.approx(passed * 10 * rate / 2**0.5, rel=0.02)


def test_a_walker_is_refused(capsys):
    assert main(["eval", "skating", "--character", "olaf"]) == 2
    assert "has no skates" in capsys.readouterr().err


@pytest.mark.slow
def test_the_shipped_skater_glides_with_far_less_impact_than_a_walk(capsys):
    main(["eval", "skating", "--length", "short", "--json"])
    figures = json.loads(capsys.readouterr().out)
    assert figures["falls"] == 0 and figures["drift_deg"] < 10
    assert figures["efforts"]["skating"]["speed"] == pytest.approx(0.4, abs=0.08)
    assert figures["impact_reduction"] > 0.7 and figures["transport_reduction"] > 0.5
