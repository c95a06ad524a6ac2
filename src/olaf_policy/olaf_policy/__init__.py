"""From measurements and a command to targets for the body."""
