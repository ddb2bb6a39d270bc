"""Correcting masks, their history, and the workspace that keeps them."""
