# The show that is running, whoever started it. Sent ten times a second, and only while it runs.

string name
float32 position  # s since it began, less the time spent waiting for Go
float32 length    # s, estimated
string waiting    # the cue that waits for Go; empty if none does
