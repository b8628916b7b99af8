name: Test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: PostgreSQL ${{ matrix.postgres }}, ${{ matrix.terraform }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          # Each run also tests the newest PostgreSQL.
          - { postgres: "17", terraform: terraform }
          - { postgres: "15", terraform: opentofu }
          - { postgres: "12", terraform: terraform=1.5 }
    env:
      TEST_POSTGRES: ${{ matrix.postgres }}
      TEST_TERRAFORM: ${{ matrix.terraform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # The tests install the programs that they need from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  install:
    name: Install a release
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2"
          install-only: true
      - run: sudo apt-get update && sudo apt-get install --yes pgbouncer
      - run: make test-release
