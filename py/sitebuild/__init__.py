"""The steps of build.py. Not part of the product."""
