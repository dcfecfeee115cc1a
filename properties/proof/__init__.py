"""Proofs for all sizes.

`nodes`, `normal_form`, `queries` and `kernel` are the kernel. `terms`, `abstraction`, `unknowns`
and `goals` say what a statement means, and `facts` what is assumed. `screening` and `grounding`
refuse a proof whose formula may not be about the code that runs. The rest is not trusted.
"""
