"""The other half of tests/plugins/disk.c: switches its faults, and cuts the power."""

import shutil
from pathlib import Path

FAULTS = ("full", "broken", "unsyncable")


class Disk:
    def __init__(self, folder: Path, library: Path) -> None:
        self.root = folder / "disk"
        self.books = folder / "books"
        self.root.mkdir()
        self.books.mkdir()
        self.environment = {"LD_PRELOAD": str(library), "DISK_ROOT": str(self.root), "DISK_BOOKS": str(self.books)}

    def fail(self, fault: str) -> None:
        (self.books / fault).touch()

    def mend(self) -> None:
        for fault in FAULTS:
            (self.books / fault).unlink(missing_ok=True)

    def kept(self, inode: int) -> bytes:
        """What a power cut would leave of a file, or of a folder's entries."""
        book = self.books / f"kept-{inode}"
        return book.read_bytes() if book.exists() else b""

    def cut_power(self) -> None:
        """Leaves only what was synced. Nothing may be running."""
        survivor = self.root.with_name("survivor")
        self._rebuild(self.root.stat().st_ino, survivor)
        shutil.rmtree(self.root)
        shutil.rmtree(self.books)
        survivor.rename(self.root)
        self.books.mkdir()
        self._keep(self.root)

    def _rebuild(self, inode: int, folder: Path) -> None:
        folder.mkdir()
        for line in self.kept(inode).decode().splitlines():
            kind, name, content = line.split(" ", 2)
            if kind == "link":
                (folder / name).symlink_to(content)
            elif kind == "folder":
                self._rebuild(int(content), folder / name)
            else:
                (folder / name).write_bytes(self.kept(int(content)))

    def _keep(self, folder: Path) -> None:
        lines = []
        for entry in folder.iterdir():
            inode = entry.lstat().st_ino
            if entry.is_symlink():
                lines.append(f"link {entry.name} {entry.readlink()}\n")
            elif entry.is_dir():
                lines.append(f"folder {entry.name} {inode}\n")
                self._keep(entry)
            else:
                lines.append(f"file {entry.name} {inode}\n")
                (self.books / f"pin-{inode}").hardlink_to(entry)
                (self.books / f"kept-{inode}").write_bytes(entry.read_bytes())
        (self.books / f"kept-{folder.stat().st_ino}").write_text("".join(lines))
