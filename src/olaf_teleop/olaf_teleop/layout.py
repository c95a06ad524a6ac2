"""The layout of `joy`, which is that of ROS's `game_controller_node`, and of SDL."""

# Left and up are positive. Triggers run from 0 to -1.
AXES = ("left_x", "left_y", "right_x", "right_y", "lt", "rt")
BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "ls", "rs", "lb", "rb"),
    *("up", "down", "left", "right"),
)

# Pairs that act as one axis: the positive control, then the negative.
PAIRS = {"triggers": ("lt", "rt"), "dpad_x": ("left", "right"), "dpad_y": ("up", "down")}
STICKS = (*AXES[:4], *PAIRS)
