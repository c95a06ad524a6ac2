import numpy as np
import pytest

from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_core.schema import Thermal
from olaf_thermal.model import ThermalModel

LIMITS = {"hold_below": 80, "rest_at": 85, "cut_off": 90}
PLAIN = {"cooling": 0.3, "heating": 0.4, "ambient": 30, **LIMITS}
HOUSED = Thermal(**PLAIN, friction=2.0, housing_share=0.5, housing_time=2.0)
SYSTEM = np.array([[-0.3, 0.3], [0.5 / 2.0, -1 / 2.0]])


def test_the_sustainable_torque_allows_for_a_warm_housing():
    torque = ThermalModel.of([HOUSED]).sustainable_torque(np.array([80.0]))[0]
    assert 30 - np.linalg.solve(SYSTEM, [0.4 * torque**2, 0])[0] == pytest.approx(80)


def test_a_housing_needs_both_of_its_keys():
    with pytest.raises(OlafError, match="housing_share needs housing_time"):
        validate(PLAIN | {"housing_share": 0.5}, Thermal, "character.yaml")
