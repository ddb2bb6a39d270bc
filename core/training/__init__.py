"""Training and export of the networks. Needs the ``training`` extra."""
