# For Macs on which pip finds no wheels, and for those who prefer conda. pip brings the rest.
name: facelab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - numpy>=2.0
  - scipy>=1.13
  - scikit-learn>=1.6
  - numba>=0.61  # here, so that conda picks a NumPy that it supports
  - matplotlib-base>=3.10
  - seaborn-base>=0.13.2
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - nbval>=0.11
  - cvxopt>=1.3.2
  - pip
  - pip:
      - --prefer-binary
      - -e .[test]
