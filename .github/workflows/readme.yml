name: The README's commands
on: [push, pull_request]
permissions:
  contents: read
jobs:
  report-and-test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python run.py report
      - run: python run.py test
        env:
          CI: "false" # as for a user: with no browser, its tests are skipped
