"""An offline AWS account: ministack on loopback, plus the shims in `shims/`."""
