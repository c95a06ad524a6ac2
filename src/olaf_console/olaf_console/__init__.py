"""The browser view, and films of the simulation."""
