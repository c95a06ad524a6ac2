"""From the images of a camera to `people`."""
