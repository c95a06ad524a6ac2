"""`olaf replay`: a recording's inputs, through the nodes' step objects again."""
