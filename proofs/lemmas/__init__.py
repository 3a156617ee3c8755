"""The mathematics, one topic a file. `proofs.library` lists the files in reading order."""
