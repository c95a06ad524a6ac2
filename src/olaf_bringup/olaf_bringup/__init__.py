"""The node graph, the two ways to start it, and the `olaf` command."""
