"""The plots. Each is a function from results to a page, listed in gallery.py."""
