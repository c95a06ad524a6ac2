"""Moved."""

from olaf_bringup.child import CHILD as CHILD
