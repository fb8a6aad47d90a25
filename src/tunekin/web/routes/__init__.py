"""The JSON interface, one module for each part of the page."""
