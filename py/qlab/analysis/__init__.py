"""Ways of looking at an agent: one step, its policy, many runs, its code."""
