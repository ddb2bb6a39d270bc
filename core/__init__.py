"""The engine: arrays in, arrays and frozen dataclasses out. It never imports Qt."""
