"""The places that the operator's input comes from. Each is an `arbiter.OperatorSource`."""
