"""`olaf bench`: the measurements that depend on the wall clock, and so are no tests."""
