"""What a loss of power leaves of a folder.

A file keeps the bytes that it had when it was last synced, and a folder the entries. Any of them may also have
reached the disk unasked, whatever became of the others."""
import io
import os
import shutil
from collections import namedtuple
from pathlib import Path

Change = namedtuple("Change", "call path to offset bytes")


def read_journal(path):
    journal, changes = io.BytesIO(path.read_bytes()), []
    while line := journal.readline():
        if not line.endswith(b"\n"):  # The process was killed as it wrote this.
            break
        call, changed, to, offset, size = line.decode().split("\t")
        changes.append(Change(call, changed, to, int(offset), journal.read(int(size))))
    return changes


class Inode:
    """Its content is a bytearray, or a dict of a folder's entries."""

    def __init__(self, content, mtime=None):
        self.live, self.synced, self.mtime = content, content.copy(), mtime

    @classmethod
    def read(cls, path):
        if path.is_dir():
            return cls({entry.name: cls.read(entry) for entry in path.iterdir()})
        return cls(bytearray(path.read_bytes()), path.stat().st_mtime_ns)

    def write(self, path):
        if isinstance(self.synced, dict):
            path.mkdir()
            for name, inode in self.synced.items():
                inode.write(path / name)
            return
        path.write_bytes(self.synced)
        if self.mtime:
            os.utime(path, ns=(self.mtime, self.mtime))

    def walk(self):
        yield self
        for name in sorted(self.live) if isinstance(self.live, dict) else ():
            yield from self.live[name].walk()


class Disk:
    """Starts from the folder as it is now, all synced.

    With `whole_renames`, a rename from one folder to another lasts in both or in neither, as on a file system with
    a journal. Otherwise the file may be left in both or lost from both."""

    def __init__(self, root, whole_renames=False):
        self.root, self.top, self.whole_renames = root.resolve(), Inode.read(root), whole_renames
        self.crossings = []

    def _find(self, path):
        """A file that is not known was made by opening it."""
        inode = self.top
        for name in Path(path).relative_to(self.root).parts:
            inode = inode.live.setdefault(name, Inode(bytearray()))
        return inode

    def _entry(self, path):
        return self._find(os.path.dirname(path)), os.path.basename(path)

    def _sync(self, inode):
        for crossing in [each for each in self.crossings if inode in (each[0], each[2])]:
            source, old_name, target, name, moved = crossing
            source.synced.pop(old_name, None)
            target.synced[name] = moved
            self.crossings.remove(crossing)
        inode.synced = inode.live.copy()

    def _rename(self, path, to):
        moved, (source, old_name), (target, name) = self._find(path), self._entry(path), self._entry(to)
        target.live[name] = source.live.pop(old_name)
        if self.whole_renames and source is not target:
            self.crossings.append((source, old_name, target, name, moved))

    def replay(self, changes):
        for call, path, to, offset, data in changes:
            # SQLite builds its shared memory anew after a restart.
            if call == "fault" or path.endswith("-shm"):
                continue
            if call == "sync":
                self._sync(self._find(path))
            elif call == "rename":
                self._rename(path, to)
            elif call == "mkdir":
                self._find(os.path.dirname(path)).live[os.path.basename(path)] = Inode({})
            elif call == "unlink":
                self._find(os.path.dirname(path)).live.pop(os.path.basename(path), None)
            else:
                content = self._find(path).live
                content.extend(bytes(max(0, offset - len(content))))
                content[offset:offset + len(data) if call == "write" else None] = data

    def outcomes(self):
        """Choices of what reached the disk unasked: nothing, any one file or folder, and all but any one."""
        unsynced = [inode for inode in self.top.walk() if inode.live != inode.synced]
        choices = [(), *((one,) for one in unsynced), *(tuple(i for i in unsynced if i is not one) for one in unsynced)]
        return [choice for choice in dict.fromkeys(choices) if not choice or len(choice) < len(unsynced)]

    def lose_power(self, kept=()):
        for inode in kept:
            self._sync(inode)
        shutil.rmtree(self.root)
        self.top.write(self.root)
