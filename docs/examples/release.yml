# A GitHub Actions workflow: each build machine packs what it can, and one job signs the whole.
# keys/ in the repository holds public keys only.
name: Release kernels
on:
  push:
    tags: ["v*"]

jobs:
  part:
    strategy:
      matrix:
        include:
          - { builder: portable, target: "spirv" }
          - { builder: intel-cpu, target: "local:Intel" }
          - { builder: pocl, target: "local:Portable" }
    runs-on:
      group: ${{ matrix.builder }}
    steps:
      - uses: actions/checkout@v4
      - name: Pack this machine's part
        env:
          BUILDER: ${{ matrix.builder }}
          TARGET: ${{ matrix.target }}
        # The builder's signing key never leaves its machine.
        run: |
          clpack pack clpack.toml --target "$TARGET" -o "$BUILDER.part.clpack" \
            --sign "$HOME/keys/$BUILDER.sign.pem" --to keys/pipeline.product.pub
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.builder }}
          path: ${{ matrix.builder }}.part.clpack

  release:
    needs: part
    runs-on: [self-hosted, linux]
    environment: release
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          merge-multiple: true
      - name: Merge and sign
        env:
          SIGN_COMMAND: ${{ vars.SIGN_COMMAND }}
        run: |
          clpack merge ./*.part.clpack -o app.clpack \
            --trust keys/portable.sign.pub --trust keys/intel-cpu.sign.pub --trust keys/pocl.sign.pub \
            --key "$HOME/keys/pipeline.product.pem" \
            --sign-command "$SIGN_COMMAND" --signer keys/acme.sign.pub --to keys/acme.product.pub
          clpack verify app.clpack --trust keys/acme.sign.pub
      - uses: actions/upload-artifact@v4
        with:
          name: app
          path: app.clpack
