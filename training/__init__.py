"""Rebuilds the starter network and the fixed projections. Run `python -m training`."""
