"""The plane between the hemispheres, and how they differ."""
