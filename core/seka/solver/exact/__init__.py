"""The exact algorithm, for two players."""
