"""Tables of numbers in delimited text, as loggers and spreadsheets save it and people type it."""
