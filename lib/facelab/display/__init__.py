"""How what the views draw reaches JupyterLab, a saved notebook or the report."""
