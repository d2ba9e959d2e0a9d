"""What defenses have in common: keys, signed fields, and the fleet's reports of outcomes."""
