"""Searches for a run that breaks a claim, or that meets its conditions."""
