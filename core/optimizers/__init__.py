"""Population methods that minimize a function, behind one vectorized and seeded call."""
