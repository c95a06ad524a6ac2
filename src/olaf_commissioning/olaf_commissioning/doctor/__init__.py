"""`olaf doctor`: everything that would keep him from arming, each with its remedy."""
