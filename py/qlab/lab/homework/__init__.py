"""An assignment's round trip: proving and handing it out, handing it in, and judging answers."""
