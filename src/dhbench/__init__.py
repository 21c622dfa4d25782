"""dhbench: which Diffie-Hellman implementation is correct, constant-time and fastest here?"""

__version__ = "0.1.0"
