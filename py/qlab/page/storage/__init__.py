"""Keeps the lab in the browser, and takes files and links in and out."""
