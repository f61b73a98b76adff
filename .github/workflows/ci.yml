# The steps are in the scripts of .ci, so that they also run on a developer's machine.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged --init # tests stage machines in namespaces, and watch drivers with ptrace
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run

  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest] # CMake picks MSVC and Apple's Clang
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: .ci/portable portable
        shell: bash

  android:
    strategy:
      matrix:
        abi: [arm64-v8a, armeabi-v7a]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: >
          .ci/portable android -DANDROID_ABI=${{ matrix.abi }} -DANDROID_PLATFORM=android-21
          -DCMAKE_TOOLCHAIN_FILE="$ANDROID_NDK/build/cmake/android.toolchain.cmake"
