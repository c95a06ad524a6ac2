"""CAN for any protocol: its frames as bytes in `slcan.py`, and its adapters in `ports.py`."""
