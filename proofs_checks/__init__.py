"""The paper's claims, their faulty variants and their symbolic proofs."""
