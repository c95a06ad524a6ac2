"""Styles: a few settings that change how any clip or gait is performed.

`settings` holds them and reads their files, `shaping` is their mathematics, `clips` and `gaits`
apply them, and `fitting` finds them from a plain and a styled take.
"""
