"""The 2008 paper's protocol: the MIREX contest, its files and measures, and tagged data."""
