"""Which worker runs when, and where its result goes.

The engine is imported inside the workers, so that the window is up before it has loaded.
"""
