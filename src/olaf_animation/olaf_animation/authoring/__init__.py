"""Making clips from motion capture and from a performance, and shows from clips."""
