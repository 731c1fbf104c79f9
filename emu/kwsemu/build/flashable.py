"""Writes an image in the forms that programmers take."""

import shutil
from pathlib import Path

from elftools.elf.elffile import ELFFile
from intelhex import IntelHex

from kwsemu.image.sections import elf_sections


def write_flashable(elf: Path, destination: Path) -> None:
    """A copy of the ELF file, and beside it a HEX file and a BIN file that starts at the vector table."""
    shutil.copy(elf, destination)
    flash = IntelHex()
    with elf.open("rb") as file:
        for section in elf_sections(ELFFile(file)):
            flash.puts(section.load_address, section.data)
    flash.write_hex_file(str(destination.with_suffix(".hex")))
    flash.tobinfile(str(destination.with_suffix(".bin")))
