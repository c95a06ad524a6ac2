"""`olaf train rise`: a sampling search for the motions that get him up from the floor."""
