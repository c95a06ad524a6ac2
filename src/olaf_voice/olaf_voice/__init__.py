"""Plays sounds and speech, and says how the mouth moves."""
