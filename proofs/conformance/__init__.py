"""Checks other implementations against the reference: see docs/verifying.md."""

from proofs.conformance.export import vectors
from proofs.conformance.live import verify
from proofs.conformance.report import Failure, Report
from proofs.conformance.testing import as_tests
from proofs.conformance.traces import verify_trace

__all__ = ["Failure", "Report", "as_tests", "vectors", "verify", "verify_trace"]
