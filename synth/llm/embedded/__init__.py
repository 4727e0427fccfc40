"""The model that runs on this machine, in a child process, when there is no key."""
