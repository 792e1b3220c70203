name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    # Debian, for its Chromium. Privileged, so that bubblewrap may make namespaces.
    container:
      image: python:${{ matrix.python }}-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
  desktop:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -e ".[test]"
      - run: bvlab build --check
      - run: bvlab start my-course --no-lab
      - run: bvlab check solutions/01_mse.ipynb
      - run: bvlab slides 01
      - run: bvlab grade solutions/01_mse.ipynb --out graded --no-sandbox
      - run: pytest tests/core tests/models tests/routes tests/own_data tests/classification tests/tuning tests/checks lessons exercises
