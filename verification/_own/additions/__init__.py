"""The claims, witnesses and learners that users add to `verify`."""
