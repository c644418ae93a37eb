"""How numbers and names are shown: as words, and as charts."""
