"""Numbers taken from a mask."""
