"""A subsystem for sshd that serves SFTP version 3 from the folder that it is given. Each quirk holds under the
folders, and for the files, that have it in their names:

read-once   A file goes once it has been fetched, and no folder can be made, as in IBM Sterling's mailboxes.
no-type     A mode has the rights, but no bits for the type.
no-size     A file's size is given as 0.
azure       A file that is there opens for writing only with TRUNC.
drop-box    An upload moves to `passed-on` once it is closed, and nothing may be looked at.
"""
import os
import stat
import struct
import sys

INIT, VERSION, OPEN, CLOSE, READ, WRITE, LSTAT = range(1, 8)
OPENDIR, READDIR, REMOVE, MKDIR, STAT, RENAME = 11, 12, 13, 14, 17, 18
STATUS, HANDLE, DATA, NAME, ATTRS = range(101, 106)
OK, EOF, NO_SUCH_FILE, PERMISSION_DENIED, FAILURE, OP_UNSUPPORTED = 0, 1, 2, 3, 4, 8
FLAG_WRITE, FLAG_TRUNC = 2, 16
SIZE_MODE_AND_TIMES = 1 | 4 | 8

handles = {}  # A handle is its path.


def number(n):
    return struct.pack(">I", n)


def text(data):
    return number(len(data)) + data


def status(code, words=b""):
    return STATUS, number(code) + text(words) + text(b"")


def attributes(path):
    info = os.lstat(path)
    mode = stat.S_IMODE(info.st_mode) if b"no-type" in path else info.st_mode
    size = 0 if b"no-size" in path else info.st_size
    return struct.pack(">IQIII", SIZE_MODE_AND_TIMES, size, mode, int(info.st_atime), int(info.st_mtime))


def entry(folder, name):
    path = os.path.join(folder, name)
    line = stat.filemode(os.lstat(path).st_mode).encode() + b" 1 a a 1 Jan 1 2027 " + name
    return text(name) + text(line) + attributes(path)


def open_file(path, flags):
    if b"azure" in path and flags & FLAG_WRITE and not flags & FLAG_TRUNC and os.path.exists(path):
        return status(FAILURE, b"BlobAlreadyExists")
    handles[path] = open(path, "wb" if flags & FLAG_WRITE else "rb")
    return HANDLE, text(path)


def close(path):
    mode = getattr(handles.pop(path), "mode", None)
    if b"read-once" in path and mode == "rb":
        os.unlink(path)
    if b"drop-box" in path and mode == "wb":
        folder, name = os.path.split(path)
        os.renames(path, os.path.join(folder, b"passed-on", name))


def answer(kind, path, rest):
    if (b"drop-box" in path and kind in (STAT, LSTAT, OPENDIR)) or (b"read-once" in path and kind == MKDIR):
        return status(PERMISSION_DENIED, b"Permission denied")
    if kind in (STAT, LSTAT):
        return ATTRS, attributes(path)
    if kind == OPENDIR:
        handles[path] = os.listdir(path)
        return HANDLE, text(path)
    if kind == READDIR:
        names, handles[path] = handles[path], []
        return (NAME, number(len(names)) + b"".join(entry(path, name) for name in names)) if names else status(EOF)
    if kind == OPEN:
        return open_file(path, int.from_bytes(rest[:4], "big"))
    if kind == READ:
        offset, size = struct.unpack(">QI", rest)
        data = os.pread(handles[path].fileno(), size, offset)
        return (DATA, text(data)) if data else status(EOF)
    if kind == WRITE:
        os.pwrite(handles[path].fileno(), rest[12:], int.from_bytes(rest[:8], "big"))
    elif kind == RENAME:
        os.rename(path, rest[4:])
    elif kind in (CLOSE, REMOVE, MKDIR):
        {CLOSE: close, REMOVE: os.unlink, MKDIR: os.mkdir}[kind](path)
    else:
        return status(OP_UNSUPPORTED)
    return status(OK)


def reply_to(packet):
    if packet[0] == INIT:
        return bytes([VERSION]) + number(3)
    request_id, end = packet[1:5], 9 + int.from_bytes(packet[5:9], "big")
    try:
        kind, body = answer(packet[0], packet[9:end], packet[end:])
    except FileNotFoundError:
        kind, body = status(NO_SUCH_FILE, b"No such file")
    return bytes([kind]) + request_id + body


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    while head := sys.stdin.buffer.read(4):
        sys.stdout.buffer.write(text(reply_to(sys.stdin.buffer.read(int.from_bytes(head, "big")))))
        sys.stdout.buffer.flush()
