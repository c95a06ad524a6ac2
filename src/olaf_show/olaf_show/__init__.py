"""Drives the show functions through their linkages."""
