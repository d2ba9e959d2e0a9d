"""Cryptographic building blocks, shared by defenses and by attackers who hold keys."""
