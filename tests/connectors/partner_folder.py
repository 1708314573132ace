"""A folder on a share, which is down while it is not mounted."""
from partners import FILES, FilePartner


class Folder(FilePartner):
    name = "folder"
    cases = FILES | {"plain", "down", "names", "kill"}

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.share, self.unmounted = hub.folder / "share", hub.folder / "unmounted"
        self.url = self.folder = self.share / "files"
        self.folder.mkdir(parents=True)

    def endpoint(self):
        return {"url": self.url, **self.settling}

    def down(self):
        self.folder = self.share.rename(self.unmounted) / "files"

    def mend(self):
        self.folder = self.unmounted.rename(self.share) / "files"


PARTNERS = [Folder]
