"""The thermal dashboard."""
