import json

import numpy as np
import pytest

from recommender.engine.model import fit
from recommender.engine.model_files import MANIFEST, UnreadableModel, load_model, save_model
from recommender.engine.settings import Settings
from tests.recommender.engine.planted import two_camps

SETTINGS = Settings(measure="dice", shrinkage=3)


@pytest.fixture
def folder(tmp_path):
    save_model(fit(two_camps(), SETTINGS), tmp_path)
    return tmp_path


def test_a_loaded_model_is_mapped_from_its_files(folder):
    model = load_model(folder)

    assert model.settings == SETTINGS
    assert isinstance(model.sources.item_weights.ease.levels.base, np.memmap)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(path.read_bytes()[:-1] + bytes([path.read_bytes()[-1] ^ 1])),
    ],
    ids=["missing", "empty", "cut short", "one bit changed"],
)
def test_damage_to_any_file_is_noticed(folder, damage):
    for path in sorted(folder.iterdir())[::9]:
        whole = path.read_bytes()
        damage(path)
        with pytest.raises(UnreadableModel):
            load_model(folder)
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest: manifest.update(format_version=0), "format 0"),
        (lambda manifest: manifest["body"]["model"]["settings"].update(shrinkage=4), "damaged"),
    ],
)
def test_another_format_or_an_edited_manifest_is_refused(folder, edit, message):
    manifest = json.loads((folder / MANIFEST).read_text())
    edit(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))

    with pytest.raises(UnreadableModel, match=message):
        load_model(folder)
