"""What every host needs to be started against a stand-in model, and to have its request read."""
