# A `v*` tag builds the executable, the wheel and the npm tarball for each platform, and drafts a release with them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest glibc whose static resolver needs no shared library.
          - {platform: linux-x64, runner: ubuntu-22.04}
          - {platform: linux-arm64, runner: ubuntu-22.04-arm}
          - {platform: macos-arm64, runner: macos-15}
          - {platform: macos-x64, runner: macos-15-intel}
          - {platform: windows-x64, runner: windows-2025}
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      HARNESS_PROFILE: release
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.10"
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup update stable && rustup default stable
      - name: Build
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          npm pack
          for tarball in *.tgz; do mv "$tarball" "dist/${tarball%.tgz}-$PLATFORM.tgz"; done
          cp LICENSE-* target/release
          (cd target/release && tar -czf "../../dist/harness-$PLATFORM.tar.gz" LICENSE-* "harness$EXTENSION")
        env:
          EXTENSION: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - name: Try what was built
        run: |
          mkdir ../trial && cp dist/*.whl dist/*.tgz ../trial && cd ../trial
          python -m pip install ./*.whl
          npm install ./*.tgz
          harness explain 'git reset --hard' --format json | grep '"deny"'
          node_modules/.bin/harness --version
          python -c 'import harness_core as h; assert h.explain("git reset --hard").decision == "deny"'
          node -e 'assert.equal(require("harness-node").explain("git reset --hard").decision, "deny")'
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./* ../SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
