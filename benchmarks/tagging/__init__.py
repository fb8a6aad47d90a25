"""The tables of docs/benchmarks/tagging.md."""
