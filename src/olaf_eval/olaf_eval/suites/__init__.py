"""The suites of `olaf eval`."""
