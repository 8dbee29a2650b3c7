"""The adaptive query game of Nissim, Smith, Steinke, Stemmer and Ullman (2018)."""
