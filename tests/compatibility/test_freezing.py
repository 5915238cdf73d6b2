import shutil

import pytest

from tests.compatibility import freeze
from tests.deploy.rendering import run


def test_a_release_is_frozen_again_only_until_it_is_committed_or_tagged(tmp_path, monkeypatch):
    def git(*arguments):
        run("git", "-c", "user.name=Ana", "-c", "user.email=ana@example.com", *arguments, cwd=tmp_path)

    monkeypatch.setattr(freeze, "ROOT", tmp_path)
    monkeypatch.setattr(freeze, "RELEASES", tmp_path / "releases")
    git("init")
    git("commit", "--allow-empty", "--no-gpg-sign", "--message", "Begin")
    (folder := tmp_path / "releases/3.0.0").mkdir(parents=True)
    (folder / "names.txt").touch()
    freeze.check_unreleased("3.0.0")

    git("add", ".")
    git("commit", "--no-gpg-sign", "--message", "Freeze")
    with pytest.raises(SystemExit, match="is committed"):
        freeze.check_unreleased("3.0.0")
    freeze.check_unreleased("3.0.1")
    shutil.rmtree(folder)
    freeze.check_unreleased("3.0.0")

    git("tag", "--no-sign", "v3.0.0")
    with pytest.raises(SystemExit, match="is tagged"):
        freeze.check_unreleased("3.0.0")
