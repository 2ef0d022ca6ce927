"""One step, with the numbers that the agent's code used."""
