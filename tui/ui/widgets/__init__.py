"""The widgets, dialogs and helpers that the screen's features share."""
