"""Why an agent is not optimal yet."""
