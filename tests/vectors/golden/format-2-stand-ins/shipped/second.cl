
#error This is a stand-in with no code. Only the clpack drop-in can build it.
clpack-stand-in 0000007e56840ef65a4b2b1732d3165e1b2112e7
