"""Runs brokersim from Python, and reads and draws its results."""
