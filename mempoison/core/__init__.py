"""What every layer shares: records, texts, random streams, settings and file reading."""
