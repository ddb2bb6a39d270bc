"""Each tool looks at a mask and returns an edit; none changes the mask itself."""
