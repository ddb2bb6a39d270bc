"""What a left drag on an image does."""
