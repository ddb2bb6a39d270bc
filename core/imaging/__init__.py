"""Volumes with their geometry, studies and labels."""
