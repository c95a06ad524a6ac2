"""The olaf command, and the clients of a running robot."""
