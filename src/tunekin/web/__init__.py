"""The web page and the JSON interface under it: parse, call the library, show."""
