"""Splits a generated program into a library, its public header, and a caller."""

import re

from support.comparison import Comparison, Failure


def split(source):
    """Every helper and table goes into the library. So does the body of each odd seed, with its
    barriers and local memory, and of each seed that has no helper."""
    header, library, caller = ["#pragma once\n"], ['#include "split.h"\n'], []
    text, entry_point = source.split("kernel void work(")
    lines = iter(text.splitlines(keepends=True))
    for line in lines:
        if line.startswith("constant "):
            header.append(f"extern {line.split(' = ')[0]};\n")
            library.append(line)
        elif function := re.match(r"[^#]*?\bk(\d+)_(helper\d+|body)\(", line):
            code = [re.sub("^static (inline )?", "", line)]
            while not code[-1].startswith("return "):
                code.append(next(lines))
            seed = int(function[1])
            stays = function[2] == "body" and seed % 2 == 0 and f"k{seed}_helper0(" in text
            (caller if stays else library).extend(code)
        else:
            header.append(line)
    caller = ['#include "split.cl"\n', *caller, "kernel void work(", entry_point]
    return "".join(header), "".join(library), "".join(caller)


class SplitComparison(Comparison):
    """Its packs hold each program's library, and its hosts build the callers."""

    def from_pack(self, driver, _origin, program):
        header, library, caller = split(program.source)
        if program not in self._packs:
            self.project.write("split.h", header)
            self.project.write("split.cl", library)
            manifest = 'product = "acme"\n[libraries.split]\nsource = "split.cl"\n'
            manifest += f'header = "split.h"\noptions = "{program.options}"\n'
            pack = self.project.pack(manifest, out=f"{len(self._packs)}.clpack", status=None)
            done = self.project.last
            self._packs[program] = Failure("pack", done.stderr) if done.returncode else pack
        pack = self._packs[program]
        if isinstance(pack, Failure):
            return pack
        return self._run(
            driver,
            program,
            lambda host: host.open(pack, cache=False).build(caller, program.options),
        )
