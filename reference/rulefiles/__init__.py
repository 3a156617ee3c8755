"""A user's own algorithm, as three NumPy functions. The file is read, and never run."""

from reference.rulefiles.loading import RuleFile, algorithm_named, load_rule

__all__ = ["RuleFile", "algorithm_named", "load_rule"]
