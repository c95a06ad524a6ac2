"""Training the policies, and measuring them."""
