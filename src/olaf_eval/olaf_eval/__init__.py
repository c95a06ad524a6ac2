"""Evaluation suites, benchmarks and replay."""
