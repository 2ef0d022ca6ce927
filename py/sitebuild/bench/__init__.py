"""Benchmarks: `python3 build.py bench`. docs/performance.md has the method and the figures."""
