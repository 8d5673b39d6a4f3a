"""The learned selector: which terms a person's summary would use."""
