"""Directing by text: an English sentence is read as cues that the character already has.

`clauses` splits the text, and `details` takes counts, distances, directions and adverbs out of each
clause by rule, since an encoder confuses left with right. `vocabulary` matches what is left against
descriptions, with `encoder`. `actions` turns each match into cues, and `reading` joins them.
"""
