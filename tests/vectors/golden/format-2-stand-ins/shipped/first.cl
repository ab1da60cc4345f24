
#error This is a stand-in with no code. Only the clpack drop-in can build it.
clpack-stand-in 0000004270c331a454f8712b341e4e7168cd112c
