"""Real sshd instances on 127.0.0.1, with throwaway keys, that know nothing of the user's own."""

import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest


class Lab:
    """Hosts by name. With `environment`, ssh reads this lab's configuration alone."""

    def __init__(self, root: Path):
        self.sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self.sshd or not shutil.which("ssh"):
            pytest.skip("needs OpenSSH (Debian: openssh-server)")
        if os.geteuid() == 0:
            # sshd needs this directory as root; the init system makes it, where there is one.
            Path("/run/sshd").mkdir(exist_ok=True)
        self.root = root
        self.servers = {}
        self.key = self._new_key("client")
        self.config = root / "ssh_config"
        self.config.write_text(
            f"User {getpass.getuser()}\nHostName 127.0.0.1\nIdentityFile {self.key}\n"
            f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {root}/known_hosts\n"
            "GlobalKnownHostsFile /dev/null\nBatchMode yes\nKexAlgorithms curve25519-sha256\n"
        )
        (root / "known_hosts").touch()
        (root / "bin").mkdir()
        for program in ("ssh", "sftp", "scp"):
            command = shlex.join([shutil.which(program), "-F", str(self.config)])
            script(root / "bin" / program, f'exec {command} "$@"')
        self.environment = {**os.environ, "PATH": f"{root}/bin:{os.environ['PATH']}"}

    def start(self, name, *, known=True, **variables):
        """Starts a host whose sessions have these variables. Returns its home directory."""
        home = variables.setdefault("HOME", self.root / f"{name}-home")
        home.mkdir(exist_ok=True)
        key = self._new_key(name)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        settings = " ".join(f'"{variable}={value}"' for variable, value in variables.items())
        config = self.root / f"{name}.conf"
        config.write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {key}\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {self.key}.pub\nPasswordAuthentication no\nUsePAM no\n"
            f"KbdInteractiveAuthentication no\nPermitUserRC no\nSetEnv {settings}\n"
            "Subsystem sftp /usr/lib/openssh/sftp-server\n"
            'ForceCommand cd "$HOME" && eval "$SSH_ORIGINAL_COMMAND"\n'
        )
        log = self.log(name)
        log.touch()
        self.servers[name] = subprocess.Popen([self.sshd, "-D", "-f", config, "-E", log])
        wait_for(lambda: "listening" in log.read_text() or self.servers[name].poll() is not None)
        assert self.servers[name].poll() is None, log.read_text()
        with self.config.open("a") as file:
            file.write(f"Host {name}\n  Port {port}\n")
        if known:
            with (self.root / "known_hosts").open("a") as file:
                file.write(f"[127.0.0.1]:{port} {Path(f'{key}.pub').read_text()}")
        return home

    def log(self, name):
        return self.root / f"{name}.log"

    def drop_links(self, name):
        """Ends the host's open connections, as a network failure would."""
        pid = self.servers[name].pid
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(child), signal.SIGTERM)

    def stop(self, name):
        server = self.servers.pop(name)
        server.terminate()
        server.wait()

    def close(self):
        for name in list(self.servers):
            self.stop(name)

    def _new_key(self, name):
        key = self.root / f"{name}.key"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        return key


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
