"""Checks other implementations against the reference: see docs/verifying.md."""

from proofs.conformance.export import vectors
from proofs.conformance.report import Failure, Report
from proofs.conformance.testing import as_tests
from proofs.conformance.traces import verify_trace
from proofs.conformance.verifying import verify

__all__ = ["Failure", "Report", "as_tests", "vectors", "verify", "verify_trace"]
