"""What a witness would say of a visit: its colours, its bag and which way it went."""
