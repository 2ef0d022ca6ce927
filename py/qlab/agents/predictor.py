"""A predictor plays a policy that it is given, and learns what that policy is worth."""

from bisect import bisect

from qlab.agents.state_learner import Follower


class Predictor(Follower):
    """Write a subclass with a `learn` method that changes `self.V`."""

    cannot_move = cannot_explore = "it values one policy, so that policy must choose every move"

    def act(self, s: int) -> int:
        """Picks an action at random, using the policy's chances."""
        return bisect(self._policy.sums[s], self.rng.random())
