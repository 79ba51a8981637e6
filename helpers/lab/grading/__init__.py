"""An expected value and a reply, each read by the field's declared type. docs/lab.md states the rules."""
