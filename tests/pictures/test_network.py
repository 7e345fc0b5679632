"""Tiny models with random weights, beside transformers' own processors and outputs."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

from pucore import InputError
from pucore.pictures.network import PictureModel

transformers = pytest.importorskip("transformers")
pytest.importorskip("pillow_heif")

PHOTO = Image.fromarray(np.random.default_rng(0).integers(0, 256, (50, 80, 3), np.uint8))
VIT = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
VIT |= {"image_size": 32, "patch_size": 8}
MOBILEVIT = {"hidden_sizes": [8] * 3, "neck_hidden_sizes": [8] * 7}
EFFICIENTNET = {"width_coefficient": 0.1, "depth_coefficient": 0.1, "hidden_dim": 128}
STAGES = {"hidden_sizes": [8] * 4, "depths": [1] * 4}
CVT = {"embed_dim": [8] * 3, "num_heads": [1] * 3, "depth": [1, 2, 3]}


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict, raising=False)


def save(folder, architecture, settings, processor="ViT", size=32, **preprocessing):
    kind = getattr(transformers, architecture)
    torch.manual_seed(0)
    network = kind(kind.config_class(**settings, initializer_range=0.5)).eval()
    processor = getattr(transformers, f"{processor}ImageProcessorPil")(size=size, **preprocessing)
    for part in (network, processor):
        part.save_pretrained(folder)
    return network, processor


def pooled(found):
    return found.pooler_output


def first_token(found):
    return found.last_hidden_state[:, 0]


def mean_of_map(found):
    return found.last_hidden_state.mean((2, 3))


@pytest.mark.parametrize(
    ("architecture", "settings", "preprocessing", "output"),
    [
        (
            "MobileViTModel",
            MOBILEVIT,
            {"processor": "MobileViT", "size": 72, "crop_size": 64},
            pooled,
        ),
        ("EfficientNetModel", EFFICIENTNET, {"processor": "EfficientNet"}, pooled),
        ("BeitModel", VIT, {"processor": "Beit", "crop_size": 16, "do_center_crop": False}, pooled),
        ("PoolFormerModel", STAGES, {"processor": "PoolFormer", "crop_size": 32}, mean_of_map),
        ("CvtModel", CVT, {"processor": "ConvNext"}, lambda found: found.cls_token_value[:, 0]),
        ("ViTMAEModel", VIT, {}, first_token),
        ("ViTForImageClassification", VIT, {}, first_token),
    ],
)
def test_a_model_gets_its_own_preprocessing_and_output(
    tmp_path, architecture, settings, preprocessing, output
):
    network, processor = save(tmp_path, architecture, settings, **preprocessing)
    network.config.mask_ratio = 0.0
    inputs = processor(PHOTO, return_tensors="pt")
    with torch.no_grad():
        expected = output(network.base_model(**inputs)).numpy()
    model = PictureModel(str(tmp_path))
    pixels = model.prepare(PHOTO)[None]
    assert np.array_equal(pixels, inputs["pixel_values"])
    assert model(pixels) == pytest.approx(expected, abs=1e-4 * float(abs(expected).max()))
    assert np.array_equal(model(pixels), model(pixels))


def test_the_identity_tells_how_pictures_were_resized(tmp_path):
    _, processor = save(tmp_path, "ViTModel", VIT)
    own, stretched = PictureModel(str(tmp_path)), PictureModel(str(tmp_path), 16)
    assert own.identity.endswith(", 32 pixels, own resizing)")
    assert stretched.identity.endswith(", 16 pixels, stretched)")
    expected = processor(PHOTO.resize((16, 16)), do_resize=False)["pixel_values"][0]
    assert np.array_equal(stretched.prepare(PHOTO), expected)
    with pytest.raises(InputError, match="100 times as long"):
        own.prepare(Image.new("RGB", (1, 101)))


def test_a_model_that_cannot_be_run_rightly_is_refused(tmp_path):
    save(tmp_path, "IJepaModel", VIT)
    with pytest.raises(InputError, match="no pooled output"):
        PictureModel(str(tmp_path))
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))
    with pytest.raises(InputError, match="lacks weights"):
        PictureModel(str(tmp_path))
    (tmp_path / "preprocessor_config.json").unlink()
    config.write_text('{"architecture": "resnet18", "num_classes": 2, "pretrained_cfg": {}}')
    with pytest.raises(InputError, match="such as timm"):
        PictureModel(str(tmp_path))
