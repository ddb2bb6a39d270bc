"""A synthetic study, for trying Falx without patient data."""
