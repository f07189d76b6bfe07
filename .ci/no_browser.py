"""A pytest plugin that leaves out the browser tests: JupyterLab 4 cannot show ipywidgets 7."""


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if "browser" not in getattr(item, "fixturenames", ())]
