"""Texture, intensity and shape, as named numbers."""
