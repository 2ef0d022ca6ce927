"""Many runs of several variants, and what they add up to."""
