name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # The oldest Rust that Cargo.toml allows.
  RUSTUP_TOOLCHAIN: 1.95.0
  CARGO_INCREMENTAL: 0

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Linters, and tests on real engines
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The tools come from Debian 12. The tests of signals need a first process that reaps orphans.
    container:
      image: rust:1.95.0-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: |
          git config --global --add safe.directory "$PWD"
          apt-get update -qq
          apt-get install -qq -y python3-venv
          rustup component add clippy rustfmt
      - run: .ci/run

  test:
    name: Tests on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked --no-fail-fast

  build:
    name: Program for ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    # A program for Linux needs the glibc that it was built with, so that is an old one: 2.31, of Debian 11.
    # That gets no more updates, so no step may need apt. An empty name stands for no container.
    container: ${{ startsWith(matrix.os, 'ubuntu') && 'rust:1.95.0-bullseye' || '' }}
    timeout-minutes: 60
    env:
      # The program then needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --release --locked --bin hints
      - uses: actions/upload-artifact@v7
        with:
          name: program-${{ matrix.os }}
          path: target/release/hints${{ runner.os == 'Windows' && '.exe' || '' }}
          if-no-files-found: error
          retention-days: 1

  pack:
    name: Archives and npm packages
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v8
        with:
          pattern: program-*
          path: target/programs
      - run: python3 .ci/package/pack.py target/programs/*/*
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: target/dist
          if-no-files-found: error

  install:
    name: Install on ${{ matrix.os }}
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    # This has the same old glibc, no Rust, and a first process that reaps orphans.
    container:
      image: ${{ startsWith(matrix.os, 'ubuntu') && 'buildpack-deps:bullseye' || '' }}
      options: --init
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: target/dist
      - run: node .ci/package/try.mjs target/dist
