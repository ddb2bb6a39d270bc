"""From a study as it came to what the methods need."""
