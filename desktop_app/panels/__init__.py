"""What surrounds the images."""
