"""What all byte-level emulators share."""
