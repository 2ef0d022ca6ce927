"""The page: draws what the worker sends, and turns what the user does into commands."""
