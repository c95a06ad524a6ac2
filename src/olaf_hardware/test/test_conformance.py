"""Our own drivers, held to the checks that any other is."""

import pytest

from olaf_hardware.conformance import CHECKS, check


@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.parametrize(
    "protocol", ["dynamixel", "feetech", "robstride", "unitree-a1", "unitree-go"]
)
def test_it_conforms(protocol, name):
    check(protocol, name)
