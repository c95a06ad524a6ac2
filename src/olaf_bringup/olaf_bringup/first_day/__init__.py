"""A builder's first day: the commands that come before `olaf robot`, for any protocol."""
