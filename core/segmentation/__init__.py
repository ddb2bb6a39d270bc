"""Methods that outline the lesion."""
