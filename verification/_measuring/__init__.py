"""Measurements that only the harness needs. Like `estimators`, they never import `bounds`."""
