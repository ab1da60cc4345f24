
#error This is a stand-in with no code. Only the clpack drop-in can build it.
clpack-stand-in 0000002b245d573f0cebd81a4415261b1ab5b3ab
