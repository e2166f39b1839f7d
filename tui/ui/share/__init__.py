"""The operator's side of the live page: its links, its visitors' tabs and their feedback."""
