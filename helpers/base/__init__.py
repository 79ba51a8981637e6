"""What every layer uses: errors, settings, files, words and cards."""
