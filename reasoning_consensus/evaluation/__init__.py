"""Measurements that users can repeat on their own data and models."""
