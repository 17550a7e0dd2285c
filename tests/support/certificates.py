"""A private certificate authority, in PEM files."""

import subprocess


class Authority:
    def __init__(self, folder, name):
        self.folder = folder
        self.certificate, self.key = self.make(name)

    def make(self, name, *options):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
        command += ["-subj", f"/CN={name}", "-out", certificate, "-keyout", key, *options]
        subprocess.run(command, check=True, capture_output=True)
        return certificate, key

    def issue(self, name, alternative_name):
        """Returns one file that holds the key and its certificate."""
        certificate, key = self.make(
            name,
            *("-CA", self.certificate, "-CAkey", self.key),
            *("-addext", "basicConstraints=CA:FALSE"),
            *("-addext", f"subjectAltName={alternative_name}"),
        )
        store = self.folder / f"{name}-store.pem"
        store.write_text(key.read_text() + certificate.read_text())
        return store
