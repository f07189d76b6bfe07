"""Run the notebooks, join them into one document, and write it as HTML, PDF and Word."""
