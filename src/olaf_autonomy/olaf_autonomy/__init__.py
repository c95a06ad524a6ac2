"""Performing with no puppeteer: people, a model of the operator, and a guard around it."""
