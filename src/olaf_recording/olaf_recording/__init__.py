"""MCAP recordings: the recorder, the flight recorder, reading and plotting."""
