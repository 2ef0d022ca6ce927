"""Training, solving and comparing for scripts and notebooks. It is not shipped to the page."""
