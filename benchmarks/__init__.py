"""Speed and quality beside the peers. Run one as `python -m benchmarks.NAME`."""
