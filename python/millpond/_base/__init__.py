"""What every other part uses: errors, option names, saving and plain text."""
