"""Ways of looking at an agent: one step, its policy, the exact answer, many runs, its code."""
