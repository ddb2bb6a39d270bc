"""The papers' experiments, rerun on any labeled set. ``lab.run_experiment`` is the way in."""
