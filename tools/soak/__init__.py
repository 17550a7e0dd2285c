"""Long-lived workers under load and faults. Usage: make soak [SOAK_FLAGS="--minutes 3"]"""
