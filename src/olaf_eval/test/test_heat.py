"""The three defences against heat, on the full model. `olaf eval thermal` runs them for longer."""

import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.suites.ablations import ablation
from olaf_eval.suites.report import write_report
from olaf_eval.suites.thermal import look_down
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_training.trials.trial import Series

pytestmark = pytest.mark.long

CHARACTER = load_character(OLAF)


@pytest.fixture(scope="module")
def motions():
    return Motions(CHARACTER)


@pytest.fixture
def baseline(motions):
    return Series(motions, ablation(CHARACTER, None, "no_thermal"))


def test_the_shipped_policies_alone_hold_the_limit(motions):
    run = look_down(Series(motions), 12, start=78)
    assert 75 < run.hottest.max() <= 80
    assert run.head_pitch[-4:].mean(0).min() > 0.25
    assert not run.falls


def test_the_governor_holds_it_for_any_policy_despite_extra_heating(baseline):
    run = look_down(baseline, 18, governed=True, heating=1.3, start=68)
    assert 75 < run.hottest.max() <= 80
    assert run.head_pitch[-4:].mean(0).min() > 0.25
    assert not run.falls


@pytest.mark.parametrize("name", ["no_thermal", "no_impact", "flat_feet"])
def test_each_ablation_trained_at_least_as_long_as_the_shipped_policies(name):
    character = CHARACTER.with_gait(name) if name == "flat_feet" else CHARACTER
    others = load_policies(character, ablation(CHARACTER, None, name))
    for kind, policy in load_policies(CHARACTER).items():
        assert others[kind].metadata.provenance.steps >= policy.metadata.provenance.steps


@pytest.mark.slow
def test_the_report_is_one_page_with_three_figures_and_every_recipe(tmp_path):
    write_report(CHARACTER, None, 0, tmp_path / "report.html", seconds=2)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/svg+xml') == 3
    assert page.count("<code>olaf train") == 8
    assert "Falls: 0." in page
    with pytest.raises(OlafError, match="in a folder that exists"):
        write_report(CHARACTER, None, 0, tmp_path / "nowhere/report.html")
